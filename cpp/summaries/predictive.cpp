#include "summaries/predictive.hpp"

#include <numeric>

#include "kernels/tile.hpp"

namespace noparama {
namespace {

std::unique_ptr<ClusterTable> load(const Settings& family, Data parameters, Data rows) {
  auto table = Registry<ClusterTable>::make(family);
  if (parameters.columns != table->parameter_size()) {
    throw std::invalid_argument("the parameters do not fit the model");
  }
  table->bind(rows);
  table->reserve(parameters.rows);
  for (int c = 0; c < parameters.rows; ++c) table->unpack(c, parameters.row(c));
  return table;
}

// Calls visit(table) under each row of hyperparameters, with cluster 0 empty.
template <class Visit>
void for_each_base(const Settings& family, Data hyperparameters, Visit visit) {
  const auto table = Registry<ClusterTable>::make(family);
  if (hyperparameters.columns != std::ssize(table->hyperparameters())) {
    throw std::invalid_argument("the hyperparameters do not fit the model");
  }
  table->reserve(1);
  for (int draw = 0; draw < hyperparameters.rows; ++draw) {
    table->set_hyperparameters(hyperparameters.row(draw));
    visit(*table);
  }
}

Lanes log_sum(const ClusterTable& table, Items items, int first, int last,
              const double* log_weights) {
  constexpr double kLowest = std::numeric_limits<double>::lowest();
  Lanes top = Lanes::Constant(kLowest), sum = Lanes::Zero();
  for_each_tile(first, last, [&](Clusters block) {
    Lanes scores[kTile];
    for (std::size_t j = 0; j < block.size(); ++j) scores[j].setConstant(log_weights[block[j]]);
    table.add_scores(items, block, scores[0].data());
    const Lanes before = top;
    for (std::size_t j = 0; j < block.size(); ++j) top = top.max(scores[j]);
    sum *= (before - top).max(-700.0).exp();
    for (std::size_t j = 0; j < block.size(); ++j) sum += (scores[j] - top).max(-700.0).exp();
  });
  return (top > kLowest).select(top + sum.log(), -kInfinity);
}

}  // namespace

void mixture_log_density(const Settings& family, Data parameters, const double* log_weights,
                         Items starts, Data rows, double* out, Workers& workers) {
  if (starts.empty() || !std::ranges::is_sorted(starts) || starts.front() < 0 ||
      starts.back() > parameters.rows) {
    throw std::invalid_argument("the groups do not fit the components");
  }
  const auto table = load(family, parameters, rows);
  const std::size_t groups = starts.size() - 1;
  const Chunks chunks(rows.rows, 4 * kTile);
  workers.run(chunks.count(), true, [&](int chunk) {
    for_each_tile(chunks.first(chunk), chunks.last(chunk), [&](Items items) {
      for (std::size_t g = 0; g < groups; ++g) {
        const Lanes values = log_sum(*table, items, starts[g], starts[g + 1], log_weights);
        for (std::size_t lane = 0; lane < items.size(); ++lane) {
          out[items[lane] * groups + g] = values[lane];
        }
      }
    });
  });
}

void prior_log_density(const Settings& family, Data hyperparameters, Data rows, double* out) {
  std::fill_n(out, rows.rows, -kInfinity);
  for_each_base(family, hyperparameters, [&](ClusterTable& table) {
    table.bind(rows);
    const int empty = 0;
    for (int item = 0; item < rows.rows; ++item) {
      double value = -std::log(hyperparameters.rows);
      table.add_log_predictive(item, {&empty, 1}, -1, &value);
      out[item] = log_add(out[item], value);
    }
  });
}

std::vector<double> draw_prior_parameters(const Settings& family, Data hyperparameters, Rng rng) {
  std::vector<double> packed;
  for_each_base(family, hyperparameters, [&](ClusterTable& table) {
    table.draw_prior(0, rng);
    packed.resize(packed.size() + table.parameter_size());
    table.pack(0, &packed[packed.size() - table.parameter_size()]);
  });
  return packed;
}

void simulate(const Settings& family, Data parameters, Items components, double* rows, int columns,
              Rng rng) {
  const auto table = load(family, parameters, {rows, 0, columns, std::size_t(columns)});
  for (const int component : components) {
    if (component < 0 || component >= parameters.rows) throw std::out_of_range("unknown component");
    table->simulate(component, rows, rng);
    rows += columns;
  }
}

}  // namespace noparama
