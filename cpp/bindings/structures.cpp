#include "bindings/bindings.hpp"
#include "core/running_statistics.hpp"

namespace noparama {

void bind_structures(py::module_& module) {
  py::class_<Membership>(module, "Membership", py::module_local())
      .def(py::init<int>())
      .def("add_cluster", &Membership::add_cluster)
      .def("remove_cluster", &Membership::remove_cluster)
      .def("assign", &Membership::assign)
      .def("retract", &Membership::retract)
      .def("cluster_of", &Membership::cluster_of)
      .def("clusters", &Membership::clusters)
      .def("members", [](Membership& self, int cluster) { return to_array(self.members(cluster)); })
      .def("labels", [](const Membership& self) { return to_array(self.labels()); });

  module.def("family_shape", [](py::handle family) {
    const auto table = Registry<ClusterTable>::make(to_settings(family));
    return py::make_tuple(table->conjugate(), table->parameter_size(),
                          table->hyperparameters().size());
  });

  using Statistics = RunningStatistics;
  py::class_<Statistics>(module, "Statistics", py::module_local())
      .def(py::init([](py::handle family) { return new Statistics(to_settings(family)); }))
      .def("update", [](Statistics& self, const Array<double>& x) { self.update(view(x)); })
      .def("downdate", [](Statistics& self, const Array<double>& x) { self.downdate(view(x)); })
      .def("log_marginal", &Statistics::log_marginal)
      .def("log_predictive", [](Statistics& self, const Array<double>& x) {
        return to_array(self.log_predictive(view(x)));
      });
}

}  // namespace noparama
