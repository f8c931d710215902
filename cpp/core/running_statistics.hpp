#pragma once

#include <numeric>

#include "core/cluster_table.hpp"
#include "core/membership.hpp"

namespace noparama {

// The sufficient statistics of one set of rows, outside any chain.
class RunningStatistics {
 public:
  explicit RunningStatistics(const Settings& family)
      : table_(Registry<ClusterTable>::make(family)) {
    table_->reserve(1);
  }

  int columns() const { return table_->columns(); }
  void update(Data rows) { table_->update(kOnly, bind(rows)); }
  void downdate(Data rows) { table_->downdate(kOnly, bind(rows)); }
  double log_marginal() { return table_->log_marginal(kOnly); }

  std::vector<double> log_predictive(Data rows) {
    std::vector<double> values(rows.rows);
    for (const int item : bind(rows)) {
      table_->add_log_predictive(item, {&kOnly, 1}, kNoCluster, &values[item]);
    }
    return values;
  }

 private:
  static constexpr int kOnly = 0;

  std::vector<int> bind(Data rows) {
    table_->bind(rows);
    std::vector<int> items(rows.rows);
    std::iota(items.begin(), items.end(), 0);
    return items;
  }

  const std::unique_ptr<ClusterTable> table_;
};

}  // namespace noparama
