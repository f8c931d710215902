// The mixture of finite mixtures (Miller and Harrison 2018). Given its number of components M, it
// is the Pitman-Yor process with discount −γ and α = Mγ.
#include <numeric>

#include "core/partition_prior.hpp"

namespace noparama {

std::vector<double> log_component_terms(const Settings& settings, int clusters) {
  const double gamma = settings.number("gamma"), items = settings.number("items");
  const bool geometric = !settings.has("components");
  const double stop = settings.number_or("geometric", 0);
  std::vector<double> terms;
  double best = -kInfinity;
  for (int m = clusters; geometric || m <= std::ssize(settings.array("components")); ++m) {
    const double log_prior = geometric ? std::log(stop) + (m - 1) * std::log1p(-stop)
                                       : std::log(settings.array("components")[m - 1]);
    terms.push_back(log_prior + log_gamma(m + 1) - log_gamma(m - clusters + 1) +
                    log_gamma(gamma * m) - log_gamma(gamma * m + items) +
                    clusters * std::log(gamma));
    best = std::max(best, terms.back());
    // Past their peak the geometric terms only fall; the rest is below rounding error.
    if (geometric && !(terms.back() > best - 45)) break;
  }
  return terms;
}

namespace {

class FiniteMixture final : public PartitionPrior {
 public:
  explicit FiniteMixture(const Settings& settings)
      : PartitionPrior(settings, -settings.number("gamma")), settings_(settings) {}

  double new_weight(int clusters) override {
    if (clusters == 0) return 1;
    return clusters >= capacity_ ? 0 : std::exp(log_count(clusters + 1) - log_count(clusters));
  }

  double log_count(int clusters) override { return series(clusters).log_sum; }

  double draw_concentration(int clusters, Rng& rng) override {
    const Series& law = series(clusters);
    double rest = rng.uniform();
    int extra = 0;
    while (extra + 1 < std::ssize(law.terms) &&
           (rest -= std::exp(law.terms[extra] - law.log_sum)) > 0) {
      ++extra;
    }
    return -discount_ * (clusters + extra);
  }

  int capacity() const override { return capacity_; }

 private:
  struct Series {
    std::vector<double> terms;
    double log_sum;
  };

  const Series& series(int clusters) {
    const auto [entry, added] = series_.try_emplace(clusters);
    auto& [terms, log_sum] = entry->second;
    if (added) {
      terms = log_component_terms(settings_, clusters);
      log_sum = std::accumulate(terms.begin(), terms.end(), -kInfinity, log_add);
    }
    return entry->second;
  }

  const Settings settings_;
  const int capacity_ =
      settings_.has("components") ? static_cast<int>(settings_.array("components").size()) : items_;
  std::map<int, Series> series_;
};

const bool has_finite_mixture = Registry<PartitionPrior>::add<FiniteMixture>("finite_mixture");

}  // namespace
}  // namespace noparama
