// A product of families over adjacent groups of columns, independent given the cluster. Packed
// parameters and hyperparameters are those of the parts, one after the other.
#include "core/cluster_table.hpp"

namespace noparama {
namespace {

class MixedTable final : public ClusterTable {
 public:
  explicit MixedTable(const Settings& settings) {
    for (const Settings& family : settings.parts) {
      auto table = Registry<ClusterTable>::make(family);
      Part& part = parts_.emplace_back(Part{std::move(table), columns_, parameter_size_});
      columns_ += part->columns();
      parameter_size_ += part->parameter_size();
      conjugate_ = conjugate_ && part->conjugate();
    }
  }

  void bind(Data data) override {
    if (data.columns != columns_) throw std::invalid_argument("the columns do not fit the model");
    for (Part& part : parts_) part->bind(data.select_columns(part.column, part->columns()));
  }
  void reserve(int clusters) override { each(&ClusterTable::reserve, clusters); }
  int columns() const override { return columns_; }
  bool conjugate() const override { return conjugate_; }

  bool imputes(int column) const override {
    const auto next = std::ranges::upper_bound(parts_, column, {}, &Part::column);
    return next[-1]->imputes(column - next[-1].column);
  }

  void clear(int cluster) override { each(&ClusterTable::clear, cluster); }
  void update(int cluster, Items items) override { each(&ClusterTable::update, cluster, items); }
  bool downdate(int cluster, Items items) override {
    return sum(&ClusterTable::downdate, cluster, items) == static_cast<double>(parts_.size());
  }
  void merge(int cluster, int other) override { each(&ClusterTable::merge, cluster, other); }

  double log_marginal(int cluster) override { return sum(&ClusterTable::log_marginal, cluster); }
  void add_log_predictive(int item, Clusters clusters, int own, double* out) override {
    each(&ClusterTable::add_log_predictive, item, clusters, own, out);
  }
  void add_predictive_scores(Items items, Clusters clusters, Clusters own,
                             double* scores) override {
    each(&ClusterTable::add_predictive_scores, items, clusters, own, scores);
  }
  bool predicts_by_tile() const override {
    return std::ranges::all_of(parts_, [](const Part& part) { return part->predicts_by_tile(); });
  }

  void add_log_likelihood(int item, Clusters clusters, double* out) const override {
    each(&ClusterTable::add_log_likelihood, item, clusters, out);
  }
  void add_scores(Items items, Clusters clusters, double* scores) const override {
    each(&ClusterTable::add_scores, items, clusters, scores);
  }
  void draw_prior(int cluster, Rng& rng) override { each(&ClusterTable::draw_prior, cluster, rng); }
  void update_parameters(int cluster, Items members, Rng& rng) override {
    each(&ClusterTable::update_parameters, cluster, members, rng);
  }
  void estimate(int to, int from) override { each(&ClusterTable::estimate, to, from); }
  void copy_parameters(int to, int from) override {
    each(&ClusterTable::copy_parameters, to, from);
  }
  double log_joint(int cluster, Items members) override {
    return sum(&ClusterTable::log_joint, cluster, members);
  }
  void simulate(int cluster, double* row, Rng& rng) const override {
    for (const Part& part : parts_) part->simulate(cluster, row + part.column, rng);
  }

  void propose(int cluster, Seed seed, Rng& rng) override {
    each(&ClusterTable::propose, cluster, seed, rng);
  }
  double log_proposal_ratio(int cluster, Seed seed) override {
    return sum(&ClusterTable::log_proposal_ratio, cluster, seed);
  }

  double log_ratio_bound(int upper, int lower, double power) const override {
    return sum(&ClusterTable::log_ratio_bound, upper, lower, power);
  }
  double bounding_power(int cluster) const override {
    double least = 1;
    for (const Part& part : parts_) least = std::min(least, part->bounding_power(cluster));
    return least;
  }

  bool learns() const override { return sum(&ClusterTable::learns) > 0; }
  void update_hyperparameters(Clusters clusters, Rng& rng) override {
    for (Part& part : parts_) {
      if (part->learns()) part->update_hyperparameters(clusters, rng);
    }
  }
  double log_hyperprior() const override { return sum(&ClusterTable::log_hyperprior); }

  int parameter_size() const override { return parameter_size_; }
  void pack(int cluster, double* out) const override {
    for (const Part& part : parts_) part->pack(cluster, out + part.parameter);
  }
  void unpack(int cluster, const double* in) override {
    for (Part& part : parts_) part->unpack(cluster, in + part.parameter);
  }
  std::vector<double> hyperparameters() const override {
    std::vector<double> all;
    for (const Part& part : parts_) {
      for (const double value : part->hyperparameters()) all.push_back(value);
    }
    return all;
  }
  void set_hyperparameters(const double* in) override {
    for (Part& part : parts_) {
      part->set_hyperparameters(in);
      in += part->hyperparameters().size();
    }
  }

 private:
  struct Part {
    std::unique_ptr<ClusterTable> table;
    int column, parameter;  // its first of each

    ClusterTable* operator->() const { return table.get(); }
  };

  template <class Method, class... Arguments>
  void each(Method method, Arguments&&... arguments) const {
    for (const Part& part : parts_) (*part.table.*method)(arguments...);
  }

  template <class Method, class... Arguments>
  double sum(Method method, Arguments&&... arguments) const {
    double total = 0;
    for (const Part& part : parts_) total += (*part.table.*method)(arguments...);
    return total;
  }

  std::vector<Part> parts_;
  int columns_ = 0, parameter_size_ = 0;
  bool conjugate_ = true;
};

const bool has_mixed = Registry<ClusterTable>::add<MixedTable>("mixed");

}  // namespace
}  // namespace noparama
