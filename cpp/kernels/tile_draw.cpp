#include "kernels/tile_draw.hpp"

namespace noparama {

void Options::set(std::span<const Component> unsorted) {
  components.assign(unsorted.begin(), unsorted.end());
  // Bitwise operators, so that a comparison takes no branch.
  std::ranges::sort(components, [](const Component& a, const Component& b) {
    return (a.reach > b.reach) | ((a.reach == b.reach) & (a.cluster < b.cluster));
  });
  clusters.resize(components.size());
  std::ranges::transform(components, clusters.begin(), &Component::cluster);
}

TileDraw::TileDraw(State& state, const Options& options, Rng acceptance, Traffic& traffic)
    : state_(state),
      components_(options.components),
      visible_(options.clusters),
      acceptance_(acceptance),
      traffic_(traffic) {
  auto& buffer = scratch<LaneTable, TileDraw>();
  if (buffer.size() < 2 * visible_.size()) buffer.resize(2 * visible_.size());
  scores_ = buffer.data();
  cumulative_ = scores_ + visible_.size();
  traffic.reset(state.id_limit());
}

void TileDraw::draw(Items items, const int* labels, const Lanes& slices, const Lanes& uniforms) {
  const int count = static_cast<int>(items.size());
  if (count == kTile) {
    own_ = Eigen::Map<const Eigen::Array<int, kTile, 1>>(labels).cast<double>();
  } else {
    std::fill(std::copy_n(labels, count, own_.begin()), own_.end(), 0);
  }
  score(items, slices);
  weigh(uniforms);

  std::uint64_t leaving = lanes_below(target_, others_) | lanes_below(own_, Lanes::Zero());
  leaving &= (std::uint64_t{1} << count) - 1;
  if (leaving != 0) choose();
  for (; leaving != 0; leaving &= leaving - 1) {
    const int lane = std::countr_zero(leaving), option = static_cast<int>(position_[lane]);
    const double uniform = acceptance_.uniform_at(items[lane]);
    if (uniform * (kRoughExcess + 1e-5) < 1 || accepts(lane, option, uniform)) {
      traffic_.add(items[lane], labels[lane], visible_[option]);
    }
  }
}

void TileDraw::score(Items items, const Lanes& slices) {
  const double widest = components_[0].reach;
  Lanes* const scores = scores_;
  const Component* const components = components_.data();
  const int count = static_cast<int>(components_.size());
  int j = 0;
  for (; j < count && components[j].reach == widest; ++j) {
    const Pack log_weight = splat(components[j].log_weight);
    unroll<kTile / kPackWidth>([&](int pack) { store(scores[j], pack * kPackWidth, log_weight); });
  }
  for (; j < count && lanes_below(slices, Lanes::Constant(components[j].reach)); ++j) {
    const Pack reach = splat(components[j].reach), log_weight = splat(components[j].log_weight);
    unroll<kTile / kPackWidth>([&](int pack) {
      const int lane = pack * kPackWidth;
      store(scores[j], lane, load(slices, lane) <= reach ? log_weight : splat(-kInfinity));
    });
  }
  options_ = j;
  state_.table().add_scores(items, visible_.first(options_), scores_[0].data());
}

// The item's own cluster comes last, so a small uniform is needed to leave it.
void TileDraw::weigh(const Lanes& uniforms) {
  const Lanes* const scores = scores_;
  Lanes* const cumulative = cumulative_;
  const int* const visible = visible_.data();
  const int options = options_;
  for (int first = 0; first < kTile; first += kGroupLanes) {
    Pack best[kPackGroup], own[kPackGroup], own_score[kPackGroup], others[kPackGroup] = {};
    for_each_pack(first, [&](int g, int lane) {
      best[g] = own_score[g] = splat(-kInfinity);
      own[g] = load(own_, lane);
    });
    for (int j = 0; j < options; ++j) {
      for_each_pack(first,
                    [&](int g, int lane) { best[g] = at_least(load(scores[j], lane), best[g]); });
    }
    for (int j = 0; j < options; ++j) {
      const Pack cluster = splat(visible[j]);
      for_each_pack(first, [&](int g, int lane) {
        const Pack score = load(scores[j], lane) - best[g], more = others[g] + rough_exp(score);
        own_score[g] = own[g] == cluster ? score : own_score[g];
        others[g] = own[g] == cluster ? others[g] : more;
        store(cumulative[j], lane, others[g]);
      });
    }
    for_each_pack(first, [&](int g, int lane) {
      store(best_, lane, best[g]);
      store(own_score_, lane, own_score[g]);
      store(others_, lane, others[g]);
      store(target_, lane, load(uniforms, lane) * (others[g] + rough_exp(own_score[g])));
    });
  }
}

void TileDraw::choose() {
  for (int first = 0; first < kTile; first += kGroupLanes) {
    Pack position[kPackGroup] = {};
    for (int j = 0; j + 1 < options_; ++j) {
      for_each_pack(first, [&](int g, int lane) {
        const Pack next = position[g] + 1;
        position[g] = load(cumulative_[j], lane) <= load(target_, lane) ? next : position[g];
      });
    }
    for_each_pack(first, [&](int g, int lane) { store(position_, lane, position[g]); });
  }
}

bool TileDraw::accepts(int lane, int option, double uniform) const {
  const auto error = [](double score) {
    return std::exp(score) /
           std::bit_cast<std::array<double, kPackWidth>>(rough_exp(splat(score)))[0];
  };
  return !(uniform * error(own_score_[lane]) > error(scores_[option][lane] - best_[lane]));
}

int redraw_all(State& state, std::span<const Component> components, Context& context,
               std::vector<Traffic>& traffic, float* best) {
  const Rng choice = context.rng.fork();
  const Chunks chunks(state.items());
  draw_chunks(state, components, chunks.count(), context, traffic, [&](TileDraw& tile, int chunk) {
    for_each_tile(chunks.first(chunk), chunks.last(chunk), [&](Items items) {
      tile.draw(items, &state.labels()[items[0]], Lanes::Zero(), uniforms_from(items[0], choice));
      for (std::size_t lane = 0; best && lane < items.size(); ++lane) {
        const double score = tile.best()[lane];
        best[items[lane]] = static_cast<float>(score > -1e30 ? score : -1e30);
      }
    });
  });
  return state.relocate(traffic, context.workers);
}

}  // namespace noparama
