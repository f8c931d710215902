// The Pitman-Yor process. With discount 0 it is the Dirichlet process.
#include "core/partition_prior.hpp"

namespace noparama {
namespace {

class PitmanYor final : public PartitionPrior {
 public:
  explicit PitmanYor(const Settings& settings)
      : PartitionPrior(settings, settings.number("discount")) {
    alpha = Hyperparameter::read(settings, "alpha");
  }

  double new_weight(int clusters) override {
    return clusters == 0 ? 1 : alpha.value + clusters * discount_;
  }

  double log_count(int clusters) override {
    double sum = log_gamma(alpha.value + 1) - log_gamma(alpha.value + items_);
    if (discount_ == 0) return sum + (clusters - 1) * std::log(alpha.value);
    for (int k = 1; k < clusters; ++k) sum += std::log(new_weight(k));
    return sum;
  }

  double draw_concentration(int, Rng&) override { return alpha.value; }

  // The likelihood Π (α + k discount) / Π (α + i) becomes a Gamma one given a Beta variable for
  // the denominator and, for each factor above, a coin that picks one of its two terms (Teh 2006).
  void update(int clusters, Rng& rng) override {
    if (!alpha.learnt()) return;
    const double fraction = items_ > 1 ? rng.beta(alpha.value + 1, items_ - 1) : 1;
    int from_alpha = 0;
    for (int k = 1; k < clusters; ++k) from_alpha += rng.uniform() * new_weight(k) <= alpha.value;
    alpha.update(from_alpha, -std::log(fraction), rng);
  }
};

const bool has_pitman_yor = Registry<PartitionPrior>::add<PitmanYor>("pitman_yor");

}  // namespace
}  // namespace noparama
