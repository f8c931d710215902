// A conditional sweep for few rows, in which the weights move with the labels summed out, so that a
// small cluster can grow or vanish in one step. Under a discount of at most 0 the unnormalised
// weights J are independent, so this leaves the exact posterior invariant:
//
//   1. J ~ Gamma(size − discount), and sticks are broken until all atoms above a threshold are
//      known.
//   2. The items of those heavy atoms are free; the others keep their labels.
//   3. Metropolis steps on each heavy atom's log J, which must stay heavy, for the target
//      Π_k J_k^−discount exp(−J_k) × Π_free Σ_k J_k f(y | θ_k).
//   4. Each free label is drawn ∝ J f(y | θ) among the heavy atoms.
#include "kernels/tile_draw.hpp"
#include "samplers/sticks.hpp"

namespace noparama {
namespace {

class Reweigh final : public Move {
 public:
  explicit Reweigh(const Settings& settings) : threshold_(settings.number_or("threshold", 0.03)) {}

  void apply(State& state, Context& context) override {
    const double discount = state.prior().discount();
    if (discount > 0) throw std::invalid_argument("reweighing needs a discount of at most 0");
    state.require_parameters(context);
    const int occupied = draw_heavy_atoms(state, context);
    if (occupied > 0) {
      score(state, context.workers);
      step_weights(discount, context);
      draw_labels(state, context.rng.fork());
      context.count("reweigh", state.items(), state.relocate({&traffic_, 1}, context.workers));
    }
    for (const int fresh : Clusters(atoms_).subspan(occupied)) state.close_if_empty(fresh);
    state.forget_parameters();
  }

 private:
  static constexpr int kStepsPerAtom = 2;
  // A step changes log J, and so each item's log total, by at most this. Then a product over
  // kTilesPerLog tiles stays finite.
  static constexpr double kLongestStep = 4;
  static constexpr int kTilesPerLog = 4;

  // Returns how many are occupied.
  int draw_heavy_atoms(State& state, Context& context) {
    atoms_.clear();
    weights_.clear();
    is_heavy_.assign(state.id_limit(), 0);
    for (const int k : state.clusters()) {
      const double weight = context.rng.gamma(state.prior().join_weight(state.size(k)));
      if (weight <= threshold_) continue;
      atoms_.push_back(k);
      weights_.push_back(weight);
      is_heavy_[k] = 1;
    }
    const int occupied = static_cast<int>(atoms_.size());
    Sticks sticks;
    for (sticks.reset(state, context.rng); sticks.remainder > threshold_;) {
      const double weight = sticks.break_one(context);
      if (weight <= threshold_) continue;
      atoms_.push_back(Sticks::open(state, atoms_.size(), context.rng));
      weights_.push_back(weight);
    }
    return occupied;
  }

  Lanes* likelihoods(int tile) { return &likelihoods_[tile * atoms_.size()]; }

  // A free item's likelihoods are scaled so that the largest is 1. Other lanes get 0 and total 1.
  void score(State& state, Workers& workers) {
    using Part = Eigen::Array<double, kPacket, 1>;
    const std::size_t count = atoms_.size();
    totals_.resize((state.items() + kTile - 1) / kTile);
    inverse_totals_.resize(totals_.size());
    likelihoods_.resize(std::max(likelihoods_.size(), totals_.size() * count));
    for_each_tile(0, state.items(), [&](Items items) {
      workers.poll();
      const int tile = items[0] / kTile;
      Lanes free = Lanes::Zero(), *const f = likelihoods(tile);
      for (std::size_t lane = 0; lane < items.size(); ++lane) {
        free[lane] = is_heavy_[state.label(items[lane])];
      }
      for (std::size_t j = 0; j < count; ++j) f[j].setZero();
      state.table().add_scores(items, atoms_, f->data());
      for (int lane = 0; lane < kTile; lane += kPacket) {
        const auto part = [&](Lanes& lanes) { return Part::Map(&lanes[lane]); };
        Part best = part(f[0]), total = 1 - part(free);
        for (std::size_t j = 1; j < count; ++j) best = best.max(part(f[j]));
        for (std::size_t j = 0; j < count; ++j) {
          part(f[j]) = part(free) * (part(f[j]) - best).max(-600.0).exp();
          total += weights_[j] * part(f[j]);
        }
        part(totals_[tile]) = total;
        part(inverse_totals_[tile]) = total.inverse();
      }
    });
  }

  // The atoms are listed in an order that depends on the labels, so it must not decide the turns.
  void step_weights(double discount, Context& context) {
    turns_.resize(atoms_.size());
    for (int j = 0; j < std::ssize(turns_); ++j) {
      turns_[j] = j;
      std::swap(turns_[j], turns_[context.rng.below(j + 1)]);
    }
    int accepted = 0;
    for (int round = 0; round < kStepsPerAtom; ++round) {
      context.workers.poll();
      for (const int j : turns_) accepted += step_weight(j, discount, context.rng);
    }
    context.count("weight", kStepsPerAtom * std::ssize(turns_), accepted);
  }

  bool step_weight(int j, double discount, Rng& rng) {
    const double step = kLongestStep * (2 * rng.uniform() - 1);
    const double weight = weights_[j] * std::exp(step), change = weight - weights_[j];
    if (weight <= threshold_) return false;
    const int tiles = static_cast<int>(totals_.size());
    double log_ratio = -discount * step - change, product = 1 / rng.uniform();
    for (int tile = 0; tile < tiles; ++tile) {
      Pack ratios = splat(1);
      for (int lane = 0; lane < kTile; lane += kPackWidth) {
        ratios *= 1 + change * load(likelihoods(tile)[j], lane) * load(inverse_totals_[tile], lane);
      }
      for (const double ratio : std::bit_cast<std::array<double, kPackWidth>>(ratios)) {
        product *= ratio;
      }
      if ((tile + 1) % kTilesPerLog == 0) log_ratio += std::log(std::exchange(product, 1));
    }
    if (!(log_ratio + std::log(product) > 0)) return false;

    weights_[j] = weight;
    for (int tile = 0; tile < tiles; ++tile) {
      for (int lane = 0; lane < kTile; lane += kPackWidth) {
        const Pack total = load(totals_[tile], lane) + change * load(likelihoods(tile)[j], lane);
        store(totals_[tile], lane, total);
        store(inverse_totals_[tile], lane, 1 / total);
      }
    }
    return true;
  }

  void draw_labels(const State& state, Rng choice) {
    traffic_.reset(state.id_limit());
    for_each_tile(0, state.items(), [&](Items items) {
      const int tile = items[0] / kTile;
      const Lanes uniforms = uniforms_from(items[0], choice), *const f = likelihoods(tile);
      Lanes chosen;
      for (int lane = 0; lane < kTile; lane += kPackWidth) {
        Pack rest = load(uniforms, lane) * load(totals_[tile], lane), cluster = splat(atoms_[0]);
        for (std::size_t j = 1; j < atoms_.size(); ++j) {
          rest -= weights_[j - 1] * load(f[j - 1], lane);
          cluster = rest > 0 ? splat(atoms_[j]) : cluster;
        }
        store(chosen, lane, cluster);
      }
      std::uint32_t leaving = 0;
      for (std::size_t lane = 0; lane < items.size(); ++lane) {
        const int own = state.label(items[lane]);
        leaving |= std::uint32_t((chosen[lane] != own) & is_heavy_[own]) << lane;
      }
      for (; leaving != 0; leaving &= leaving - 1) {
        const int lane = std::countr_zero(leaving);
        traffic_.add(items[lane], state.label(items[lane]), static_cast<int>(chosen[lane]));
      }
    });
  }

  const double threshold_;
  std::vector<int> atoms_, is_heavy_, turns_;
  std::vector<double> weights_;
  LaneTable likelihoods_, totals_, inverse_totals_;
  Traffic traffic_;
};

const bool has_reweigh = Registry<Move>::add<Reweigh>("reweigh");

}  // namespace
}  // namespace noparama
