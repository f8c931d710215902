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
  noparama::bind_chain(module);
  noparama::bind_structures(module);
  noparama::bind_summaries(module);
}
