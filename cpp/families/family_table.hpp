#pragma once

#include "core/cluster_table.hpp"
#include "families/family.hpp"
#include "kernels/pack.hpp"

namespace noparama {

// Only a chain averages its log likelihood over rounding error. New rows get the plain density, of
// values before rounding, which integrates to 1.
inline Settings rounded_only_if_fitting(Settings settings) {
  if (settings.has("rounding") && !settings.has("fitting")) {
    std::ranges::fill(settings.values["rounding"], 0);
  }
  return settings;
}

// Turns a family into a table of clusters.
template <class F>
  requires Conjugate<F> || Nonconjugate<F>
class FamilyTable final : public ClusterTable {
 public:
  explicit FamilyTable(const Settings& settings) : family_(rounded_only_if_fitting(settings)) {}

  void bind(Data data) override {
    if (data.columns != columns()) throw std::invalid_argument("the columns do not fit the model");
    data_ = data;
    if constexpr (Gappy<F>) family_.expect_gaps(gaps_ = has_gaps(data));
  }
  void reserve(int clusters) override {
    while (std::ssize(entries_) < clusters) entries_.emplace_back(family_);
  }
  int columns() const override { return family_.columns(); }
  bool conjugate() const override { return Conjugate<F>; }
  bool imputes(int) const override { return Imputed<F> && gaps_; }

  void clear(int cluster) override { changed(cluster).clear(); }
  void update(int cluster, Items items) override { accumulate(changed(cluster), items, 1); }
  bool downdate(int cluster, Items items) override {
    return accumulate(changed(cluster), items, -1);
  }
  void merge(int cluster, int other) override {
    changed(cluster).merge(entries_[other].statistics);
  }

  double log_marginal(int cluster) override {
    if constexpr (Conjugate<F>) return family_.log_marginal(posterior(entries_[cluster]));
    throw std::logic_error("this model has no marginal likelihood");
  }

  void add_log_predictive(int item, Clusters clusters, int own, double* out) override {
    if constexpr (Conjugate<F>) {
      const Row row = data_.row(item);
      if constexpr (Imputed<F>) {
        if (gaps_ && std::any_of(row, row + columns(), is_gap)) [[unlikely]] {
          return add_observed_predictive(row, clusters, out);
        }
      }
      for (std::size_t first = 0; first < clusters.size(); first += kPacket) {
        const int count = static_cast<int>(std::min<std::size_t>(kPacket, clusters.size() - first));
        Eigen::Array<double, kPacket, 1> bases;
        LogPower terms[kPacket];
        bases.setOnes();
        for (int j = 0; j < count; ++j) {
          const int k = clusters[first + j];
          terms[j] = family_.log_predictive(posterior(entries_[k]), row, k == own);
          bases[j] = terms[j].base;
        }
        bases = bases.log();
        for (int j = 0; j < count; ++j) {
          out[first + j] += terms[j].constant + terms[j].exponent * bases[j];
        }
      }
    } else {
      throw std::logic_error("this model has no closed predictive");
    }
  }

  void add_predictive_scores(Items items, Clusters clusters, Clusters own,
                             double* scores) override {
    if (imputes(0)) throw std::logic_error("the gaps must be imputed first");
    if constexpr (PredictingTiles<F>) {
      add_tile_predictives(gather(data_, items), clusters, own, scores);
    } else if constexpr (Conjugate<F>) {
      add_row_predictives(items, clusters, own, scores);
    } else {
      throw std::logic_error("this model has no closed predictive");
    }
  }

  bool predicts_by_tile() const override { return PredictingTiles<F>; }

  void add_log_likelihood(int item, Clusters clusters, double* out) const override {
    for (const int k : clusters) *out++ += family_.log_likelihood(parameters(k), data_.row(item));
  }

  void add_scores(Items items, Clusters clusters, double* scores) const override {
    if constexpr (Gappy<F>) {
      if (gaps_) return add_observed_scores(items, clusters, scores);
    }
    if constexpr (ScoringTiles<F>) {
      const Tile tile = gather(data_, items);
      for (const int k : clusters) {
        add_lanes(scores, family_.log_likelihood(parameters(k), tile));
        scores += kTile;
      }
    } else {
      for (const int k : clusters) {
        for (std::size_t lane = 0; lane < items.size(); ++lane) {
          // A slice may have ruled the pair out.
          if (scores[lane] > -kInfinity) add_log_likelihood(items[lane], {&k, 1}, scores + lane);
        }
        scores += kTile;
      }
    }
  }

  void draw_prior(int cluster, Rng& rng) override { family_.draw_prior(parameters(cluster), rng); }

  void update_parameters(int cluster, Items members, Rng& rng) override {
    Entry& entry = entries_[cluster];
    if constexpr (Conjugate<F>) {
      family_.draw(posterior(entry), entry.parameters, rng);
    } else {
      family_.update(entry.statistics, Members{data_, members}, entry.parameters, rng);
    }
  }

  void estimate(int to, int from) override {
    if constexpr (Conjugate<F>) {
      family_.estimate(posterior(entries_[from]), parameters(to));
    } else {
      copy_parameters(to, from);
    }
  }

  void copy_parameters(int to, int from) override { parameters(to) = parameters(from); }

  double log_joint(int cluster, Items members) override {
    if constexpr (Conjugate<F>) {
      return log_marginal(cluster);
    } else {
      return family_.log_prior(parameters(cluster)) + log_likelihood(cluster, members);
    }
  }

  void simulate(int cluster, double* row, Rng& rng) const override {
    family_.simulate(parameters(cluster), row, rng);
  }

  // A conjugate family proposes from its posterior given the anchor.
  void propose(int cluster, Seed seed, Rng& rng) override {
    if constexpr (Conjugate<F>) {
      family_.draw(posterior_given(seed.anchor), parameters(cluster), rng);
    } else {
      family_.propose(data_.row(seed.anchor), data_.row(seed.companion), parameters(cluster), rng);
    }
  }

  double log_proposal_ratio(int cluster, Seed seed) override {
    const Row anchor = data_.row(seed.anchor);
    if constexpr (Conjugate<F>) {
      return family_.log_likelihood(parameters(cluster), anchor) -
             family_.log_marginal(posterior_given(seed.anchor));
    } else {
      return family_.log_proposal(anchor, data_.row(seed.companion), parameters(cluster)) -
             family_.log_prior(parameters(cluster));
    }
  }

  double log_ratio_bound(int upper, int lower, double power) const override {
    if constexpr (Bounded<F>) {
      return family_.log_ratio_bound(parameters(upper), parameters(lower), power);
    }
    return kInfinity;
  }

  double bounding_power(int cluster) const override {
    if constexpr (Bounded<F>) {
      return family_.bounding_power(entries_[cluster].statistics);
    }
    return 0;
  }

  bool learns() const override {
    if constexpr (Learning<F>) return family_.learns();
    return false;
  }

  void update_hyperparameters(Clusters clusters, Rng& rng) override {
    if constexpr (Learning<F>) {
      std::vector<typename F::Parameters*> all;
      all.reserve(clusters.size());
      for (const int k : clusters) all.push_back(&parameters(k));
      if constexpr (LearningWithStatistics<F>) {
        std::vector<const typename F::Statistics*> statistics;
        for (const int k : clusters) statistics.push_back(&entries_[k].statistics);
        family_.learn_with_statistics(statistics, all, rng);
      }
      family_.learn(std::span<const typename F::Parameters* const>(all), rng);
      for (Entry& entry : entries_) entry.conditioned = false;
    }
  }

  double log_hyperprior() const override {
    if constexpr (Learning<F>) return family_.log_hyperprior();
    return 0;
  }

  int parameter_size() const override { return family_.parameter_size(); }
  void pack(int cluster, double* out) const override { family_.pack(parameters(cluster), out); }
  void unpack(int cluster, const double* in) override { family_.unpack(in, parameters(cluster)); }

  std::vector<double> hyperparameters() const override {
    if constexpr (Learning<F>) return family_.hyperparameters();
    return {};
  }

  void set_hyperparameters(const double* in) override {
    if constexpr (Learning<F>) family_.set_hyperparameters(in);
    for (Entry& entry : entries_) entry.conditioned = false;
  }

 private:
  static auto no_posterior() {
    if constexpr (Conjugate<F>) {
      return typename F::Posterior();
    } else {
      return nullptr;
    }
  }

  struct Entry {
    explicit Entry(const F& family) : statistics(family.empty_statistics()) {}

    bool conditioned = false;
    decltype(no_posterior()) posterior{};
    typename F::Statistics statistics;
    typename F::Parameters parameters{};
  };

  auto& parameters(int cluster) { return entries_[cluster].parameters; }
  const auto& parameters(int cluster) const { return entries_[cluster].parameters; }

  auto& changed(int cluster) {
    entries_[cluster].conditioned = false;
    return entries_[cluster].statistics;
  }

  auto& posterior(Entry& entry) {
    if (!entry.conditioned) [[unlikely]] {
      condition(entry);
    }
    return entry.posterior;
  }

  // Kept out of line, so that the loops over clusters stay small.
  EIGEN_DONT_INLINE void condition(Entry& entry) {
    family_.condition(entry.statistics, entry.posterior);
    entry.conditioned = true;
  }

  EIGEN_DONT_INLINE void add_observed_predictive(Row row, Clusters clusters, double* out) {
    for (const int k : clusters) {
      *out++ += F::log_observed_predictive(family_, posterior(entries_[k]), row);
    }
  }

  void add_tile_predictives(const Tile& tile, Clusters clusters, Clusters own, double* scores) {
    Lanes homes = Lanes::Constant(kNoCluster);
    std::ranges::copy(own, homes.begin());
    for (const int k : clusters) {
      const LogPowers stranger = family_.log_predictive(posterior(entries_[k]), tile, false);
      if (std::ranges::find(own, k) == own.end()) {
        add_lanes(scores, stranger.constant + stranger.exponent * stranger.bases.log());
      } else {
        const LogPowers member = family_.log_predictive(posterior(entries_[k]), tile, true);
        const auto each = [&](const Lanes& a, const Lanes& b) {
          return where_equal(homes, k, a, b);
        };
        const Lanes logs = each(member.bases, stranger.bases).log();
        add_lanes(scores, each(member.constant + member.exponent * logs,
                               stranger.constant + stranger.exponent * logs));
      }
      scores += kTile;
    }
  }

  void add_row_predictives(Items items, Clusters clusters, Clusters own, double* scores) {
    Lanes exponents = Lanes::Zero(), bases = Lanes::Ones();
    for (const int k : clusters) {
      auto& given = posterior(entries_[k]);
      for (std::size_t lane = 0; lane < items.size(); ++lane) {
        const LogPower term = family_.log_predictive(given, data_.row(items[lane]), k == own[lane]);
        scores[lane] += term.constant;
        exponents[lane] = term.exponent, bases[lane] = term.base;
      }
      add_lanes(scores, exponents * bases.log());
      scores += kTile;
    }
  }

  void add_observed_scores(Items items, Clusters clusters, double* scores) const {
    const GappyTile& tile = gather_with_gaps(data_, items);
    for (const int k : clusters) {
      add_lanes(scores, family_.log_observed(parameters(k), tile));
      scores += kTile;
    }
  }

  auto& posterior_given(int item) {
    single_.statistics.clear();
    single_.statistics.update(data_.row(item), 1);
    condition(single_);
    return single_.posterior;
  }

  bool accumulate(typename F::Statistics& statistics, Items items, int sign) const {
    bool accurate = true;
    for_each_tile(data_, items, [&](Items tile) {
      if constexpr (requires { statistics.update(Tile(), sign); }) {
        if (tile.size() > 3) {
          accurate &= statistics.update(gather(data_, tile), sign);
          return;
        }
      }
      for (const int item : tile) accurate &= statistics.update(data_.row(item), sign);
    });
    return accurate;
  }

  F family_;
  Data data_;
  bool gaps_ = false;
  std::vector<Entry> entries_;
  Entry single_{family_};
};

template <class F>
bool register_family(const std::string& name) {
  return Registry<ClusterTable>::add<FamilyTable<F>>(name);
}

// For a family with a size parameter: the listed sizes get unrolled code of their own.
template <template <int> class F, int... Sizes>
bool register_sized_family(const std::string& name) {
  return Registry<ClusterTable>::add(name, [](const Settings& settings) {
    const int columns = settings.integer("columns");
    std::unique_ptr<ClusterTable> table;
    ((columns == Sizes && (table = std::make_unique<FamilyTable<F<Sizes>>>(settings))) || ...);
    if (!table) table = std::make_unique<FamilyTable<F<kDynamic>>>(settings);
    return table;
  });
}

}  // namespace noparama
