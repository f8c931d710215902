#include "samplers/doubt_index.hpp"

#include <numeric>

namespace noparama {
namespace {

// A cluster that would raise every point's bound by more than this, in nats, is left loose.
constexpr double kTolerance = 1.5;

}  // namespace

void DoubtIndex::build(State& state, std::span<const Component> components, double least_power,
                       Workers& workers) {
  ClusterTable& table = state.table();
  for (const Reference& reference : references_) {
    if (reference.cluster != kNoCluster) state.close_if_empty(reference.cluster);
  }
  references_.assign(state.id_limit(), {});
  std::vector<int> originals, stand_ins;
  for (const Component& component : components) {
    const double power = std::max(least_power, table.bounding_power(component.cluster));
    if (power == 0) continue;
    const int stand_in = state.open();
    table.estimate(stand_in, component.cluster);
    references_[component.cluster] = {stand_in, power, component.log_weight,
                                      table.log_ratio_bound(stand_in, stand_in, power)};
    originals.push_back(component.cluster);
    stand_ins.push_back(stand_in);
  }
  homes_.clear();
  if (originals.empty()) return;

  homes_ = state.labels();
  std::vector<std::uint8_t> levels(state.items());
  const Chunks chunks(state.items());
  workers.run(chunks.count(), true, [&](int chunk) {
    LaneTable scores(stand_ins.size());
    for_each_tile(chunks.first(chunk), chunks.last(chunk), [&](Items items) {
      Lanes home = Lanes::Zero(), least = Lanes::Constant(-kInfinity), odds = Lanes::Zero();
      for (std::size_t lane = 0; lane < items.size(); ++lane) home[lane] = homes_[items[lane]];
      for (Lanes& lanes : scores) lanes.setZero();
      table.add_scores(items, stand_ins, scores[0].data());
      for (std::size_t j = 0; j < originals.size(); ++j) {
        const Reference& r = references_[originals[j]];
        const Lanes lower = r.log_weight + (scores[j] - r.log_bound) * (1 / r.power);
        const double cluster = originals[j];
        for (int lane = 0; lane < kTile; ++lane) {
          least[lane] = home[lane] == cluster ? lower[lane] : least[lane];
        }
      }
      for (std::size_t j = 0; j < originals.size(); ++j) {
        const Reference& r = references_[originals[j]];
        const Lanes excess = r.log_weight + r.log_bound + r.power * scores[j] - least;
        const double cluster = originals[j];
        for (int lane = 0; lane < kTile; ++lane) {
          // Written so that NaN counts as full doubt.
          const double bound = rough_exp(excess[lane] < 50 ? excess[lane] : 50);
          odds[lane] += home[lane] == cluster ? 0 : bound;
        }
      }
      for (std::size_t lane = 0; lane < items.size(); ++lane) {
        const int exponent = static_cast<int>(std::bit_cast<std::uint64_t>(odds[lane]) >> 52);
        levels[items[lane]] =
            static_cast<std::uint8_t>(std::clamp(1022 - exponent, 0, kLevels - 1));
      }
    });
  });

  starts_ = {};
  for (const int level : levels) ++starts_[level + 1];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  auto next = starts_;
  order_.resize(state.items());
  for (int item = 0; item < state.items(); ++item) order_[next[levels[item]]++] = item;
  displaced_.clear();
  version_ = state.version();
}

double DoubtIndex::check(State& state, std::span<const Component> components) {
  references_.resize(state.id_limit());
  double loose_reach = 0, most_gain = 0, most_loss = 0;
  for (const auto& [cluster, log_weight, reach] : components) {
    const Reference& r = references_[cluster];
    double gain = kInfinity, loss = kInfinity;
    if (r.cluster != kNoCluster) {
      gain = log_weight - r.log_weight +
             state.table().log_ratio_bound(cluster, r.cluster, r.power) - r.log_bound;
      loss = r.log_weight - log_weight +
             (state.table().log_ratio_bound(r.cluster, cluster, r.power) - r.log_bound) / r.power;
    }
    if (gain < kTolerance && loss < kTolerance) {
      most_gain = std::max(most_gain, gain);
      most_loss = std::max(most_loss, loss);
    } else {
      loose_reach = std::max(loose_reach, reach);
    }
  }
  // The last factor is a margin for rounding.
  inflation_ = std::exp(most_gain + most_loss) * kRoughExcess * 1.01;
  return loose_reach;
}

double DoubtIndex::expected_visits() const {
  auto visits = static_cast<double>(displaced_.size());
  for (int level = 0; level < kLevels; ++level) {
    visits += rate_of(level) * (starts_[level + 1] - starts_[level]);
  }
  return visits;
}

// Where most items would be taken, taking all is cheaper than drawing the gaps.
double DoubtIndex::rate_of(int level) const {
  const double rate = std::ldexp(inflation_, -level);
  return rate > 0.5 ? 1 : rate;
}

// An item's bound holds only while it is in the cluster where it was filed.
void DoubtIndex::find_displaced(const State& state) {
  if (version_ == state.version()) return;
  displaced_.clear();
  for (int item = 0; item < state.items(); ++item) {
    if (state.label(item) != homes_[item]) displaced_.push_back(item);
  }
}

void DoubtIndex::follow(const State& state, std::span<const Traffic> traffic) {
  std::erase_if(displaced_, [&](int item) { return state.label(item) == homes_[item]; });
  for (const Traffic& part : traffic) {
    for (int cluster = 0; cluster < std::ssize(part.departures); ++cluster) {
      for (const int item : part.departures[cluster]) {
        if (homes_[item] == cluster) displaced_.push_back(item);
      }
    }
  }
  version_ = state.version();
}

}  // namespace noparama
