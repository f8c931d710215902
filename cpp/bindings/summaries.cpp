#include "bindings/bindings.hpp"
#include "core/partition_prior.hpp"
#include "summaries/point_estimate.hpp"
#include "summaries/predictive.hpp"

namespace noparama {
namespace {

using Reals = const Array<double>&;

Array<int> estimate(const Array<int>& partitions, bool binder) {
  if (partitions.ndim() != 2) throw std::invalid_argument("expected a row for each draw");
  std::vector<const int*> draws;
  for (py::ssize_t t = 0; t < partitions.shape(0); ++t) draws.push_back(partitions.data(t));
  const int items = static_cast<int>(partitions.shape(1));
  return to_array(without_gil([&] {
    return point_estimate(draws, items, binder ? Loss::binder : Loss::variation_of_information);
  }));
}

Array<double> mixture(py::handle family, Reals parameters, Reals log_weights,
                      const Array<int>& starts, Reals rows, int threads) {
  const Settings settings = to_settings(family);
  const Data components = view(parameters), points = view(rows);
  if (log_weights.size() != components.rows) throw std::invalid_argument("a weight is missing");
  Array<double> out({py::ssize_t{points.rows}, starts.size() - 1});
  double* const values = out.mutable_data();
  without_gil([&] {
    Workers workers(threads);
    mixture_log_density(settings, components, log_weights.data(), flat(starts), points, values,
                        workers);
  });
  return out;
}

Array<double> prior_density(py::handle family, Reals hyperparameters, Reals rows) {
  const Settings settings = to_settings(family);
  Array<double> out(view(rows).rows);
  double* const values = out.mutable_data();
  without_gil([&] { prior_log_density(settings, view(hyperparameters), view(rows), values); });
  return out;
}

Array<double> fill(py::handle family, Reals parameters, const Array<int>& components, Reals rows,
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
