// Normal components with μ ~ N(mean, mean_variance) and, independently, Σ ~ InvWishart(dof, scale).
// Each is conjugate given the other, but the pair is not.
#include "families/family_table.hpp"
#include "families/mean_prior.hpp"
#include "families/wishart.hpp"

namespace noparama {
namespace {

template <int D>
class IndependentGaussian : public NormalKernel<D> {
 public:
  using Statistics = Moments<D>;
  using Parameters = NormalParameters<D>;
  using NormalKernel<D>::columns;

  explicit IndependentGaussian(const Settings& settings)
      : NormalKernel<D>(settings), prior_(settings, columns()), wishart_(settings, columns()) {}

  void draw_prior(Parameters& p, Rng& rng) const {
    wishart_.draw(p.whitener, rng);
    p.mean = prior_.draw(rng);
    this->finish(p);
  }

  double log_prior(const Parameters& p) const {
    return wishart_.log_density(p) + prior_.log_density(p.mean);
  }

  void update(const Statistics& s, Members, Parameters& p, Rng& rng) const {
    p.mean = prior_.given(s.count, s.mean.data(), p.whitener).draw(rng);
    Matrix<D> scale = wishart_.scale();
    this->add_scatter(s, p.mean, s.count, scale);
    whiten_in_place(scale);
    draw_whitener(wishart_.dof() + s.count, scale, p.whitener, rng);
    this->finish(p);
  }

  // Σ from its prior, then μ given Σ and the anchor.
  void propose(Row anchor, Row, Parameters& p, Rng& rng) const {
    wishart_.draw(p.whitener, rng);
    p.mean = prior_.given(1, anchor, p.whitener).draw(rng);
    this->finish(p);
  }

  double log_proposal(Row anchor, Row, const Parameters& p) const {
    return wishart_.log_density(p) + prior_.given(1, anchor, p.whitener).log_density(p.mean);
  }

  bool learns() const { return prior_.learns() || wishart_.learns(); }

  void learn(std::span<const Parameters* const> clusters, Rng& rng) {
    prior_.learn(clusters, rng);
    wishart_.learn(clusters, rng);
  }

  double log_hyperprior() const { return prior_.log_hyperprior() + wishart_.log_hyperprior(); }

  // dof, the scale's diagonal, and mean_variance's diagonal if it is learnt.
  std::vector<double> hyperparameters() const {
    std::vector<double> values = wishart_.values();
    prior_.append_values(values);
    return values;
  }

  void set_hyperparameters(Row in) {
    wishart_.set_values(in);
    prior_.set_values(in + columns() + 1);
  }

 private:
  MeanPrior<D> prior_;
  InverseWishart<D> wishart_;
};

const bool has_independent_gaussian =
    register_sized_family<IndependentGaussian, 1, 2>("independent_gaussian");

}  // namespace
}  // namespace noparama
