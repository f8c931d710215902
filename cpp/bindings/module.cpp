#include <system_error>

#include "bindings/bindings.hpp"

namespace noparama {

Settings to_settings(const py::handle& source) {
  Settings settings{source.attr("name").cast<std::string>(), {}, {}};
  for (const auto& [key, value] : source.attr("values").cast<py::dict>()) {
    settings.values[key.cast<std::string>()] = to_vector<double>(value);
  }
  for (const auto& part : source.attr("parts")) settings.parts.push_back(to_settings(part));
  return settings;
}

}  // namespace noparama

PYBIND11_MODULE(_core, module) {
  // The library's own words for these name no cause.
  pybind11::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (const std::bad_alloc&) {
      PyErr_SetString(PyExc_MemoryError, "out of memory; fewer chains or rows need less");
    } catch (const std::system_error&) {
      PyErr_SetString(PyExc_RuntimeError, "the system refused another thread; lower threads");
    }
  });
  noparama::bind_chain(module);
  noparama::bind_structures(module);
  noparama::bind_summaries(module);
}
