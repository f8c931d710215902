#include "bindings/bindings.hpp"
#include "core/partition_prior.hpp"
#include "summaries/agreement.hpp"
#include "summaries/point_estimate.hpp"
#include "summaries/predictive.hpp"

namespace noparama {
namespace {

using Reals = const Array<double>&;
using Integers = const Array<int>&;

// The rows of `partitions` that are `chosen`.
std::vector<DrawnLabels> draws_of(const py::array& partitions, Integers chosen) {
  const bool narrow = py::isinstance<Array<std::uint8_t>>(partitions);
  if (!(narrow || py::isinstance<Array<int>>(partitions)) || partitions.ndim() != 2 ||
      chosen.size() == 0) {
    throw std::invalid_argument("expected a contiguous row of uint8 or int32 for each draw");
  }
  std::vector<DrawnLabels> draws;
  for (const int t : flat(chosen)) {
    if (t < 0 || t >= partitions.shape(0)) throw std::out_of_range("unknown draw");
    const void* const row = partitions.data(t);
    draws.push_back(narrow ? DrawnLabels(static_cast<const std::uint8_t*>(row))
                           : DrawnLabels(static_cast<const int*>(row)));
  }
  return draws;
}

Array<int> estimate(const py::array& partitions, Integers chosen, bool binder) {
  const auto draws = draws_of(partitions, chosen);
  const int items = static_cast<int>(partitions.shape(1));
  return to_array(without_gil([&] {
    return point_estimate(draws, items, binder ? Loss::binder : Loss::variation_of_information);
  }));
}

Array<int> cells(const py::array& partitions, Integers chosen, Integers labels) {
  const auto draws = draws_of(partitions, chosen);
  if (labels.size() != partitions.shape(1)) throw std::invalid_argument("a label is missing");
  return to_array(without_gil([&] { return overlaps(draws, flat(labels)); }));
}

// A new matrix, which work(values, workers) fills without the GIL.
template <class Work>
Array<double> matrix(py::ssize_t rows, py::ssize_t columns, int threads, Work work) {
  Array<double> out({rows, columns});
  double* const values = out.mutable_data();
  without_gil([&] {
    Workers workers(threads);
    work(values, workers);
  });
  return out;
}

Array<double> similarity(const py::array& partitions, Integers chosen, Integers items,
                         int threads) {
  const auto draws = draws_of(partitions, chosen);
  for (const int item : flat(items)) {
    if (item < 0 || item >= partitions.shape(1)) throw std::out_of_range("unknown item");
  }
  return matrix(items.size(), items.size(), threads, [&](double* out, Workers& workers) {
    coclustering(draws, flat(items), out, workers);
  });
}

Data weighted(Reals parameters, Reals log_weights) {
  const Data components = view(parameters);
  if (log_weights.size() != components.rows) throw std::invalid_argument("a weight is missing");
  return components;
}

Array<double> mixture(py::handle family, Reals parameters, Reals log_weights, Integers starts,
                      Reals rows, int threads) {
  const Settings settings = to_settings(family);
  const Data components = weighted(parameters, log_weights), points = view(rows);
  return matrix(points.rows, starts.size() - 1, threads, [&](double* out, Workers& workers) {
    mixture_log_density(settings, components, log_weights.data(), flat(starts), points, out,
                        workers);
  });
}

Array<double> chances(py::handle family, Reals parameters, Reals log_weights, Integers starts,
                      Integers linked, Integers clusters, Reals shares, int cluster_count,
                      Reals rows, int threads) {
  const Settings settings = to_settings(family);
  const Data components = weighted(parameters, log_weights), points = view(rows);
  return matrix(points.rows, cluster_count, threads, [&](double* out, Workers& workers) {
    membership(settings, components, log_weights.data(), flat(starts),
               {flat(linked), flat(clusters), flat(shares)}, cluster_count, points, out, workers);
  });
}

Array<double> prior_density(py::handle family, Reals hyperparameters, Reals rows) {
  const Settings settings = to_settings(family);
  Array<double> out(view(rows).rows);
  double* const values = out.mutable_data();
  without_gil([&] { prior_log_density(settings, view(hyperparameters), view(rows), values); });
  return out;
}

Array<double> fill(py::handle family, Reals parameters, Integers components, Reals rows,
                   std::uint64_t key) {
  const Settings settings = to_settings(family);
  const Data given = view(rows);
  if (components.size() != given.rows) throw std::invalid_argument("a component is missing");
  Array<double> out({given.rows, given.columns}, given.values);
  double* const values = out.mutable_data();
  without_gil([&] {
    simulate(settings, view(parameters), flat(components), values, given.columns, Rng(key));
  });
  return out;
}

}  // namespace

void bind_summaries(py::module_& module) {
  module.def("point_estimate", &estimate);
  module.def("overlaps", &cells);
  module.def("coclustering", &similarity);
  module.def("membership", &chances);
  module.def("mixture_log_density", &mixture);
  module.def("prior_log_density", &prior_density);
  module.def("simulate", &fill);
  module.def("draw_prior_parameters", [](py::handle family, Reals hyper, std::uint64_t key) {
    return to_array(draw_prior_parameters(to_settings(family), view(hyper), Rng(key)));
  });
  module.def("log_component_terms", [](py::handle prior, int clusters) {
    return to_array(log_component_terms(to_settings(prior), clusters));
  });
}

}  // namespace noparama
