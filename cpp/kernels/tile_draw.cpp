#include "kernels/tile_draw.hpp"

namespace noparama {

TileDraw::TileDraw(State& state, std::span<const Component> components, double ceiling,
                   Rng acceptance, Traffic& traffic)
    : state_(state),
      components_(components),
      ceiling_(ceiling),
      acceptance_(acceptance),
      traffic_(traffic),
      scores_(components.size()),
      cumulative_(components.size()) {
  traffic.reset(state.id_limit());
}

void TileDraw::score(Items items, const Lanes& slices) {
  const double lowest = slices.minCoeff();
  visible_.clear();
  for (const Component& component : components_) {
    if (component.reach <= lowest) continue;
    Lanes& scores = scores_[visible_.size()];
    const double reach = component.reach, log_weight = component.log_weight;
    if (reach >= ceiling_) {
      scores.setConstant(log_weight);
    } else {
      for (int lane = 0; lane < kTile; ++lane) {
        scores[lane] = slices[lane] < reach ? log_weight : -kInfinity;
      }
    }
    visible_.push_back(component.cluster);
  }
  state_.table().add_scores(items, visible_, scores_[0].data());
}

void TileDraw::draw(Items items, const Lanes& slices, const Lanes& uniforms) {
  score(items, slices);
  const int count = static_cast<int>(items.size()), options = static_cast<int>(visible_.size());
  alignas(64) std::int64_t own[kTile] = {};
  for (int lane = 0; lane < count; ++lane) own[lane] = state_.label(items[lane]);
  Lanes top = Lanes::Constant(-kInfinity);
  for (int j = 0; j < options; ++j) top = top.max(scores_[j]);
  best_ = top;

  // The item's own cluster comes last, so a small uniform is needed to leave it.
  Lanes others = Lanes::Zero(), own_score = Lanes::Constant(-kInfinity);
  for (int j = 0; j < options; ++j) {
    const double* __restrict scores = scores_[j].data();
    double* __restrict cumulative = cumulative_[j].data();
    const std::int64_t cluster = visible_[j];
    for (int lane = 0; lane < kTile; ++lane) {
      const double score = scores[lane] - top[lane];
      const bool is_own = own[lane] == cluster;
      own_score[lane] = is_own ? score : own_score[lane];
      cumulative[lane] = others[lane] += is_own ? 0 : rough_exp(score);
    }
  }
  Lanes target;
  std::uint64_t leaving = 0;
  for (int lane = 0; lane < kTile; ++lane) {
    target[lane] = uniforms[lane] * (others[lane] + rough_exp(own_score[lane]));
    leaving |= std::uint64_t{target[lane] < others[lane] || own[lane] == kNoCluster} << lane;
  }
  leaving &= (std::uint64_t{1} << count) - 1;
  if (leaving == 0) return;

  alignas(64) std::int64_t position[kTile] = {};
  for (int j = 0; j + 1 < options; ++j) {
    const double* cumulative = cumulative_[j].data();
    for (int lane = 0; lane < kTile; ++lane) position[lane] += cumulative[lane] <= target[lane];
  }
  for (; leaving != 0; leaving &= leaving - 1) {
    const int lane = std::countr_zero(leaving), j = static_cast<int>(position[lane]);
    const double uniform = acceptance_.uniform_at(items[lane]);
    if (uniform * (kRoughExcess + 1e-5) > 1) {
      const auto error = [](double score) { return std::exp(score) / rough_exp(score); };
      if (uniform * error(own_score[lane]) > error(scores_[j][lane] - top[lane])) continue;
    }
    traffic_.add(items[lane], static_cast<int>(own[lane]), visible_[j]);
  }
}

int redraw_all(State& state, std::span<const Component> components, Context& context,
               std::vector<Traffic>& traffic, float* best) {
  const Rng choice = context.rng.fork();
  draw_tiles(state, components, 0, Chunks(state.items()), context, traffic,
             [&](TileDraw& tile, Items items) {
               tile.draw(items, Lanes::Zero(), uniforms_from(items[0], choice));
               for (std::size_t lane = 0; best && lane < items.size(); ++lane) {
                 const double score = tile.best()[lane];
                 best[items[lane]] = static_cast<float>(score > -1e30 ? score : -1e30);
               }
             });
  return state.relocate(traffic, context.workers);
}

}  // namespace noparama
