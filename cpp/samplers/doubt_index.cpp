#include "samplers/doubt_index.hpp"

#include <numeric>

namespace noparama {
namespace {

// A cluster that would raise every point's bound by more than this, in nats, becomes loose.
constexpr double kTolerance = 1.5;
// The most by which a proposal's odds exceed the true ones, with a margin for rounding.
constexpr double kSafeExcess = kRoughExcess * 1.01;

// Written so that NaN counts as full doubt.
Pack rough_odds(Pack log_odds) { return rough_exp(at_most(log_odds, splat(50))); }

// Thins sequences with one exponential clock, of which each element uses up its hazard. So a
// sequence costs no random number unless something in it is taken.
class Thinner {
 public:
  explicit Thinner(Rng rng) : rng_(rng) { wind(); }

  static double hazard_of(double rate) { return rate < 1 ? -std::log1p(-rate) : kInfinity; }

  // Calls visit(i) for each i from first to last with the probability whose hazard is given.
  template <class Visit>
  void thin(int first, int last, double hazard, Visit visit) {
    if (hazard == kInfinity) {
      for (int i = first; i < last; ++i) visit(i);
      return;
    }
    for (const double scale = 1 / hazard; first < last && clock_ < hazard * (last - first);
         wind()) {
      first = std::min(last - 1, first + static_cast<int>(clock_ * scale));
      visit(first++);
    }
    clock_ -= hazard * (last - first);
  }

 private:
  // Logarithms are taken a tile at a time.
  void wind() {
    if (used_ == kTile) logs_ = uniforms_from(used_ = 0, rng_.fork()).log();
    clock_ = -logs_[used_++];
  }

  Rng rng_;
  Lanes logs_;
  int used_ = kTile;
  double clock_ = 0;
};

}  // namespace

void DoubtIndex::build(State& state, std::span<const Component> components, double least_power,
                       Workers& workers) {
  ClusterTable& table = state.table();
  for (const int stand_in : stand_ins_) state.close_if_empty(stand_in);
  references_.assign(state.id_limit(), {});
  originals_.clear();
  stand_ins_.clear();
  const double widest = std::ranges::max(components, {}, &Component::reach).reach;
  for (const auto [cluster, log_weight, reach] : components) {
    const double power = std::max(least_power, table.bounding_power(cluster));
    // Low slices are sought at the rate that the lightest covered cluster needs.
    if (power == 0 || reach < widest / 16) continue;
    const int stand_in = state.open();
    table.estimate(stand_in, cluster);
    references_[cluster] = {stand_in, static_cast<int>(originals_.size()), power, log_weight,
                            table.log_ratio_bound(stand_in, stand_in, power)};
    originals_.push_back(cluster);
    stand_ins_.push_back(stand_in);
  }
  if (originals_.empty()) return homes_.clear();

  const Chunks chunks(state.items());
  homes_.resize(state.items());
  order_.resize(state.items());
  levels_.resize(state.items());
  shelves_.assign(chunks.count(), {});
  workers.run(chunks.count(), true,
              [&](int c) { file(state, chunks.first(c), chunks.last(c), shelves_[c]); });
}

Lanes DoubtIndex::bound_odds(State& state, Items items, LaneTable& scores) const {
  for (Lanes& lanes : scores) lanes.setZero();
  state.table().add_scores(items, stand_ins_, scores[0].data());
  Lanes least = Lanes::Constant(-kInfinity), result;
  for (std::size_t lane = 0; lane < items.size(); ++lane) {
    const Reference& r = references_[state.label(items[lane])];
    if (r.cluster == kNoCluster) continue;
    // An item's own cluster is no rival.
    const double score = std::exchange(scores[r.position][lane], -kInfinity);
    least[lane] = r.log_weight + (score - r.log_bound) / r.power;
  }
  for (int first = 0; first < kTile; first += kGroupLanes) {
    Pack odds[kPackGroup] = {};
    for (std::size_t j = 0; j < originals_.size(); ++j) {
      const Reference& r = references_[originals_[j]];
      for_each_pack(first, [&](int g, int lane) {
        const Pack most = r.log_weight + r.log_bound + r.power * load(scores[j], lane);
        odds[g] += rough_odds(most - load(least, lane));
      });
    }
    for_each_pack(first, [&](int g, int lane) { store(result, lane, odds[g]); });
  }
  return result;
}

// Level 0 is for the points that get no bound: those in much doubt, and those whose values change.
void DoubtIndex::file(State& state, int first, int last, Shelf& shelf) {
  LaneTable scores(stand_ins_.size());
  const auto levels = std::span(levels_).subspan(first, last - first);
  for_each_tile(first, last, [&](Items items) {
    const Lanes odds = bound_odds(state, items, scores);
    for (std::size_t lane = 0; lane < items.size(); ++lane) {
      const int exponent = static_cast<int>(std::bit_cast<std::uint64_t>(odds[lane]) >> 52);
      const int level = state.is_imputed(items[lane]) ? 0 : 1022 - exponent;
      levels[items[lane] - first] = static_cast<std::uint8_t>(std::clamp(level, 0, kLevels - 1));
    }
  });
  shelf.starts[0] = first;
  for (const int level : levels) ++shelf.starts[level + 1];
  shelf.uncovered = shelf.starts[1];
  std::partial_sum(shelf.starts.begin(), shelf.starts.end(), shelf.starts.begin());
  auto next = shelf.starts;
  for (int item = first; item < last; ++item) {
    const int level = levels[item - first];
    order_[next[level]++] = item;
    homes_[item] = level == 0 ? kNoCluster : state.label(item);
  }
}

DoubtIndex::Forecast DoubtIndex::check(State& state, std::span<const Component> components,
                                       double new_reach, Workers& workers) {
  references_.resize(state.id_limit());
  workers.run(static_cast<int>(components.size()), state.has_many_parameters(), [&](int j) {
    const auto [cluster, log_weight, reach] = components[j];
    Reference& r = references_[cluster];
    if (r.cluster == kNoCluster) return;
    const ClusterTable& table = state.table();
    r.log_weight_now = log_weight;
    r.gain = log_weight - r.log_weight + table.log_ratio_bound(cluster, r.cluster, r.power) -
             r.log_bound;
    r.loss = r.log_weight - log_weight +
             (table.log_ratio_bound(r.cluster, cluster, r.power) - r.log_bound) / r.power;
  });
  double most_gain = 0, most_loss = 0;
  low_slice_ = new_reach;
  least_reach_ = 1;
  int loose = 0;
  for (const auto [cluster, log_weight, reach] : components) {
    const Reference& r = references_[cluster];
    if (r.cluster != kNoCluster) {
      if (r.gain < kTolerance && r.loss < kTolerance) {
        most_gain = std::max(most_gain, r.gain);
        most_loss = std::max(most_loss, r.loss);
        least_reach_ = std::min(least_reach_, reach);
        continue;
      }
      release(cluster);
    }
    low_slice_ = std::max(low_slice_, reach);
    ++loose;
  }
  set_rates(std::exp(most_gain + most_loss) * kSafeExcess);

  double picked = 0, low = 0;
  for (const Shelf& shelf : shelves_) {
    picked += shelf.uncovered;
    for (int level = 1; level < kLevels; ++level) {
      picked += rates_[level] * (shelf.starts[level + 1] - shelf.starts[level]);
    }
  }
  for (const Component& c : components) {
    low += state.size(c.cluster) * std::min(1.0, low_slice_ / c.reach);
  }
  return {picked, low * (1 - picked / state.items()), loose};
}

void DoubtIndex::release(int cluster) {
  references_[cluster].cluster = kNoCluster;
  std::ranges::replace(homes_, cluster, kNoCluster);
}

double DoubtIndex::pick(const State& state, int chunk, std::span<const double> reaches, Rng rng,
                        Visits& visits) {
  const Chunks chunks(state.items());
  const int first = chunks.first(chunk), last = chunks.last(chunk);
  const int* const labels = state.labels().data();
  int* const homes = homes_.data();
  Shelf& shelf = shelves_[chunk];

  // Each pick has a range for its slice, and a ceiling for its uniform.
  struct Pick {
    double slice_from, slice_to, rate;
  };
  auto& items_buffer = scratch<std::vector<int>, Pick>();
  auto& picks = scratch<std::vector<Pick>>();
  items_buffer.resize(chunks.length);
  picks.clear();
  int* const items = items_buffer.data();
  int count = 0;
  for (int block = first; block < last; block += kTile) {
    auto bits = lanes_differing(labels + block, homes + block, std::min(kTile, last - block));
    for (; bits != 0; bits &= bits - 1) items[count++] = block + std::countr_zero(bits);
  }
  const int uncovered = shelf.uncovered = count;

  // A picked item loses its home for the moment, so that it is not picked again.
  const auto add = [&](int item, Pick pick) {
    homes[item] = kNoCluster;
    items[count++] = item;
    picks.push_back(pick);
  };
  Thinner thinner(rng.fork());
  const double low_rate = std::min(1.0, low_slice_ / least_reach_);
  thinner.thin(first, last, Thinner::hazard_of(low_rate), [&](int item) {
    if (labels[item] != homes[item]) return;
    const double reach = reaches[labels[item]];
    if (rng.uniform() * low_rate * reach < low_slice_)
      add(item, {0, std::min(low_slice_, reach), 1});
  });
  visits.first_low = uncovered, visits.last_low = count;
  for (int level = 1; level < kLevels; ++level) {
    thinner.thin(shelf.starts[level], shelf.starts[level + 1], hazards_[level], [&](int position) {
      const int item = order_[position];
      if (labels[item] == homes[item])
        add(item, {low_slice_, reaches[labels[item]], rates_[level]});
    });
  }

  visits.items.assign(items, items + count);
  visits.labels.resize(count);
  visits.slices.resize((count + kTile - 1) / kTile);
  visits.uniforms.resize(visits.slices.size());
  const Rng slicing = rng.fork(), choice = rng.fork();
  Lanes lowest = Lanes::Constant(low_slice_);
  for (int tile = 0; tile * kTile < count; ++tile) {
    Lanes from = Lanes::Zero(), to = Lanes::Constant(kInfinity), rates = Lanes::Ones();
    for (int lane = 0, at = tile * kTile; lane < kTile && at < count; ++lane, ++at) {
      const int item = items[at], label = visits.labels[at] = labels[item];
      if (at < uncovered) {
        to[lane] = reaches[label];
      } else {
        const Pick& pick = picks[at - uncovered];
        from[lane] = pick.slice_from, to[lane] = pick.slice_to, rates[lane] = pick.rate;
        homes[item] = label;
      }
    }
    visits.slices[tile] = (from + (to - from) * uniforms_from(tile * kTile, slicing)).min(to);
    visits.uniforms[tile] = rates * uniforms_from(tile * kTile, choice);
    lowest = lowest.min(visits.slices[tile]);
  }
  return lowest.minCoeff();
}

void DoubtIndex::screen(State& state, std::span<const Component> components, Visits& visits) const {
  auto& [loose, scores] = scratch<std::pair<Options, LaneTable>>();
  loose.components.clear();
  loose.clusters.clear();
  for (const Component& component : components) {
    if (covers(component.cluster)) continue;
    loose.components.push_back(component);
    loose.clusters.push_back(component.cluster);
  }
  scores.resize(loose.clusters.size() + 1);
  double* const slices = visits.slices[0].data();
  double* const uniforms = visits.uniforms[0].data();
  int kept = visits.first_low;
  const auto keep = [&](int at) {
    visits.items[kept] = visits.items[at], visits.labels[kept] = visits.labels[at];
    slices[kept] = slices[at], uniforms[kept] = uniforms[at];
    ++kept;
  };

  int first = visits.first_low;
  for_each_tile(
      state.data(), Items(visits.items).subspan(first, visits.last_low - first), [&](Items items) {
        const int count = static_cast<int>(items.size());
        Lanes own = Lanes::Zero(), low = Lanes::Ones(), odds = Lanes::Zero();
        for (int lane = 0; lane < count; ++lane) {
          const int& label = visits.labels[first + lane];
          own[lane] = references_[label].log_weight_now;
          state.table().add_log_likelihood(items[lane], {&label, 1}, &own[lane]);
          low[lane] = slices[first + lane];
        }
        const double lowest = low.minCoeff();
        std::size_t visible = 0;
        for (; visible < loose.clusters.size() && lowest <= loose.components[visible].reach;
             ++visible) {
          scores[visible] = loose.components[visible].log_weight - own;
        }
        state.table().add_scores(items, Clusters(loose.clusters).first(visible), scores[0].data());
        for (std::size_t j = 0; j < visible; ++j) {
          for (int lane = 0; lane < kTile; lane += kPackWidth) {
            const Pack sum = load(odds, lane), more = sum + rough_odds(load(scores[j], lane));
            store(odds, lane, load(low, lane) <= loose.components[j].reach ? more : sum);
          }
        }
        for (int lane = 0; lane < count; ++lane) {
          const double bound = rates_[levels_[items[lane]]] + kSafeExcess * odds[lane];
          if (uniforms[first + lane] <= bound) keep(first + lane);
        }
        first += count;
      });
  for (int at = visits.last_low; at < std::ssize(visits.items); ++at) keep(at);
  visits.items.resize(kept);
  // Lanes past the end must not open the last tile to more components.
  std::fill(slices + kept, slices + (kept + kTile - 1) / kTile * kTile, kInfinity);
}

bool DoubtIndex::covers(int cluster) const {
  return cluster < std::ssize(references_) && references_[cluster].cluster != kNoCluster;
}

// Where most items would be taken, taking all is cheaper than drawing the gaps.
void DoubtIndex::set_rates(double inflation) {
  for (int level = 1; level < kLevels; ++level) {
    const double rate = inflation / static_cast<double>(1U << level);
    rates_[level] = rate > 0.7 ? 1 : rate;
    hazards_[level] = Thinner::hazard_of(rates_[level]);
  }
}

}  // namespace noparama
