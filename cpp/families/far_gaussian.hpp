// Normal components under a mixture of two normal-inverse-Wishart bases: the usual one and, with
// probability "far_share", a fixed and very wide one ("far_kappa", "far_dof", "far_scale"). A far
// outlier takes the wide base, and so has no say in the hyperparameters that the others share.
#pragma once

#include "families/gaussian.hpp"

namespace noparama {

class FarGaussian : public Gaussian<kDynamic> {
  using Base = Gaussian<kDynamic>;

 public:
  struct Posterior {
    Base::Posterior near, far;
    // The shares are the posterior probabilities of the two bases.
    double log_marginal = 0, log_near_share = 0, log_far_share = 0;
  };

  explicit FarGaussian(const Settings& settings)
      : Base(settings),
        far_(far_settings(settings)),
        log_near_share_(std::log1p(-settings.number("far_share"))),
        log_far_share_(std::log(settings.number("far_share"))) {}

  void draw_prior(Parameters& p, Rng& rng) const {
    base(happens(log_far_share_, rng)).draw_prior(p, rng);
    finish(p);
  }

  void condition(const Statistics& s, Posterior& post) const {
    Base::condition(s, post.near);
    far_.condition(s, post.far);
    const double near = log_near_share_ + Base::log_marginal(post.near);
    const double far = log_far_share_ + far_.log_marginal(post.far);
    post.log_marginal = log_add(near, far);
    post.log_near_share = near - post.log_marginal;
    post.log_far_share = far - post.log_marginal;
  }

  double log_marginal(const Posterior& post) const { return post.log_marginal; }

  // The shares average the bases' predictives for a new row, and their reciprocals for a member.
  LogPower log_predictive(Posterior& post, Row row, bool leave_out) {
    const double sign = leave_out ? -1 : 1;
    const auto term = [&](double log_share, const LogPower& t) {
      return log_share + sign * (t.constant + t.exponent * std::log(t.base));
    };
    const double near = term(post.log_near_share, Base::log_predictive(post.near, row, leave_out));
    const double far = term(post.log_far_share, far_.log_predictive(post.far, row, leave_out));
    return {sign * log_add(near, far)};
  }

  static double log_observed_predictive(FarGaussian& family, Posterior& post, Row row) {
    const double near = Base::log_observed_predictive<Base>(family, post.near, row);
    const double far = Base::log_observed_predictive(family.far_, post.far, row);
    return log_add(post.log_near_share + near, post.log_far_share + far);
  }

  void draw(const Posterior& post, Parameters& p, Rng& rng) const {
    const bool far = happens(post.log_far_share, rng);
    base(far).draw(far ? post.far : post.near, p, rng);
    finish(p);
  }

  void estimate(const Posterior& post, Parameters& p) const {
    const bool far = post.log_far_share > post.log_near_share;
    base(far).estimate(far ? post.far : post.near, p);
    finish(p);
  }

  double log_prior(const Parameters& p) const {
    return log_add(log_near_share_ + Base::log_prior(p), log_far_share_ + far_.log_prior(p));
  }

  // Draws each cluster's base given its parameters, then learns from those with the usual one.
  void learn(std::span<const Parameters* const> clusters, Rng& rng) {
    std::vector<const Parameters*> near;
    for (const Parameters* p : clusters) {
      if (!happens(log_far_share_ + far_.log_prior(*p) - log_prior(*p), rng)) near.push_back(p);
    }
    if (!near.empty()) Base::learn(near, rng);
  }

 private:
  static Settings far_settings(const Settings& settings) {
    Settings far;
    for (const char* key : {"columns", "mean", "rounding"}) far.values[key] = settings.array(key);
    for (const std::string key : {"kappa", "dof", "scale"}) {
      far.values[key] = settings.array("far_" + key);
    }
    return far;
  }

  static bool happens(double log_chance, Rng& rng) { return std::log(rng.uniform()) < log_chance; }
  const Base& base(bool far) const { return far ? far_ : static_cast<const Base&>(*this); }

  Base far_;
  double log_near_share_, log_far_share_;
};

}  // namespace noparama
