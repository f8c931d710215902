#include "summaries/predictive.hpp"

#include <utility>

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

constexpr double kLowest = std::numeric_limits<double>::lowest();

void check_starts(Items starts, int components) {
  if (starts.empty() || !std::ranges::is_sorted(starts) || starts.front() < 0 ||
      starts.back() > components) {
    throw std::invalid_argument("the groups do not fit the components");
  }
}

// scores[j] = log weight + log density of block[j]. Returns the largest of them and `top`.
Lanes score(const ClusterTable& table, Items items, Clusters block, const double* log_weights,
            Lanes* scores, Lanes top) {
  for (std::size_t j = 0; j < block.size(); ++j) scores[j].setConstant(log_weights[block[j]]);
  table.add_scores(items, block, scores[0].data());
  for (std::size_t j = 0; j < block.size(); ++j) {
    // A vague base measure can give parameters that overflow. Their density is 0, not NaN.
    scores[j] = (scores[j] > kLowest).select(scores[j], kLowest);
    top = top.max(scores[j]);
  }
  return top;
}

// Fills `chances` with each component's density as a multiple of the largest; returns their sum.
Lanes relative_densities(const ClusterTable& table, Items items, int first, int last,
                         const double* log_weights, LaneTable& chances) {
  chances.resize(last - first);
  Lanes top = Lanes::Constant(kLowest), sum = Lanes::Zero();
  for_each_tile(first, last, [&](Clusters block) {
    top = score(table, items, block, log_weights, &chances[block[0] - first], top);
  });
  // The floor keeps later products clear of subnormal numbers, which are slow.
  for (Lanes& chance : chances) sum += chance = (chance - top).max(-600.0).exp();
  return sum;
}

Lanes log_sum(const ClusterTable& table, Items items, int first, int last,
              const double* log_weights) {
  Lanes top = Lanes::Constant(kLowest), sum = Lanes::Zero();
  for_each_tile(first, last, [&](Clusters block) {
    Lanes scores[kTile];
    const Lanes before = std::exchange(top, score(table, items, block, log_weights, scores, top));
    sum *= (before - top).max(-700.0).exp();
    for (std::size_t j = 0; j < block.size(); ++j) sum += (scores[j] - top).max(-700.0).exp();
  });
  return (top > kLowest).select(top + sum.log(), -kInfinity);
}

}  // namespace

void mixture_log_density(const Settings& family, Data parameters, const double* log_weights,
                         Items starts, Data rows, double* out, Workers& workers) {
  check_starts(starts, parameters.rows);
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

void membership(const Settings& family, Data parameters, const double* log_weights, Items starts,
                Links links, int cluster_count, Data rows, double* out, Workers& workers) {
  check_starts(starts, parameters.rows);
  const std::size_t draws = starts.size() - 1, link_count = links.shares.size();
  if (links.components.size() != link_count || links.clusters.size() != link_count ||
      std::ranges::any_of(links.clusters, [&](int k) { return k < 0 || k >= cluster_count; })) {
    throw std::invalid_argument("the links do not fit the clusters");
  }
  const auto table = load(family, parameters, rows);
  const Chunks chunks(rows.rows, 4 * kTile);
  workers.run(chunks.count(), true, [&](int chunk) {
    LaneTable chances, totals;
    for_each_tile(chunks.first(chunk), chunks.last(chunk), [&](Items items) {
      totals.assign(cluster_count, Lanes::Zero());
      for (std::size_t t = 0, e = 0; t < draws; ++t) {
        const int first = starts[t], last = starts[t + 1];
        const Lanes scale =
            relative_densities(*table, items, first, last, log_weights, chances).inverse();
        for (; e < link_count && first <= links.components[e] && links.components[e] < last; ++e) {
          totals[links.clusters[e]] +=
              links.shares[e] * scale * chances[links.components[e] - first];
        }
      }
      for (std::size_t lane = 0; lane < items.size(); ++lane) {
        double* const row = out + std::size_t(items[lane]) * cluster_count;
        for (int k = 0; k < cluster_count; ++k) row[k] = std::min(1.0, totals[k][lane] / draws);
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
