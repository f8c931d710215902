// The label update of the conditional samplers, for a tile of points.
//
// Labels are proposed from weights that are linear between powers of two, which costs two
// instructions where exp costs twenty, and a Metropolis test then removes the error of up to 6%.
// So the exact conditional law of each label is left invariant.
#pragma once

#include "core/state.hpp"
#include "kernels/pack.hpp"

namespace noparama {

// rough_exp(x) / exp(x) lies between 1 − 1e-6 and this, for x from −690 to 700.
inline constexpr double kRoughExcess = 1.0615;

inline Pack rough_exp(Pack x) {
  // The sum leaves x / log 2 + 1023 in the low bits, with 20 binary places. Shifted up, its whole
  // part is an exponent and its fraction a mantissa.
  const Pack fixed_point = at_least(x, splat(-690)) * std::numbers::log2e + (0x1p32 + 1023);
  return std::bit_cast<Pack>(std::bit_cast<PackBits>(fixed_point) << 32);
}

struct Component {
  int cluster;
  double log_weight;
  // Only points whose slice variable is below this may take the component.
  double reach = kInfinity;
};

// The components by falling reach: then a tile sees the first few, and those that reach every slice
// need no mask.
struct Options {
  void set(std::span<const Component> unsorted);

  std::vector<Component> components;
  std::vector<int> clusters;
};

class TileDraw {
 public:
  // The moves go to `traffic`, not yet to the state.
  TileDraw(State& state, const Options& options, Rng acceptance, Traffic& traffic);

  // An item that is in one of the components leaves it only if its uniform is below the chance of
  // proposing so.
  void draw(Items items, const int* labels, const Lanes& slices, const Lanes& uniforms);

  std::span<const Component> components() const { return components_; }

  // The largest log weight + log likelihood of each item of the last tile.
  const Lanes& best() const { return best_; }

 private:
  void score(Items items, const Lanes& slices);
  void weigh(const Lanes& uniforms);
  void choose();
  bool accepts(int lane, int option, double uniform) const;

  State& state_;
  const std::span<const Component> components_;
  const Clusters visible_;
  const Rng acceptance_;
  Traffic& traffic_;
  int options_ = 0;
  // In this thread's buffer.
  Lanes *scores_, *cumulative_;
  // Ids and positions are held as doubles, so that they compare in the same registers.
  Lanes own_, best_, own_score_, others_, target_, position_;
};

inline Lanes uniforms_from(int first, const Rng& stream) {
  Lanes uniforms;
  for (int lane = 0; lane < kTile; ++lane) uniforms[lane] = stream.uniform_at(first + lane);
  return uniforms;
}

// Calls step(tile_draw, chunk) for each chunk, on all threads.
template <class Step>
void draw_chunks(State& state, std::span<const Component> components, int chunks, Context& context,
                 std::vector<Traffic>& traffic, Step step) {
  const Rng acceptance = context.rng.fork();
  Options& options = scratch<Options>();
  options.set(components);
  traffic.resize(chunks);
  context.workers.run(chunks, true, [&](int chunk) {
    TileDraw tile(state, options, acceptance, traffic[chunk]);
    step(tile, chunk);
  });
}

// Draws every item's label among the components, and moves the items. `best` may be null.
int redraw_all(State& state, std::span<const Component> components, Context& context,
               std::vector<Traffic>& traffic, float* best = nullptr);

}  // namespace noparama
