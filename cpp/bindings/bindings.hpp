#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <limits>

#include "core/data.hpp"
#include "core/settings.hpp"

namespace noparama {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

inline Data view(const Array<double>& rows) {
  if (rows.ndim() != 2 ||
      std::max(rows.shape(0), rows.shape(1)) > std::numeric_limits<int>::max()) {
    throw std::invalid_argument("expected a two-dimensional array");
  }
  return {rows.data(), static_cast<int>(rows.shape(0)), static_cast<int>(rows.shape(1)),
          static_cast<std::size_t>(rows.shape(1))};
}

template <class T>
std::span<const T> flat(const Array<T>& values) {
  return {values.data(), static_cast<std::size_t>(values.size())};
}

template <class T>
std::vector<T> to_vector(const py::handle& values) {
  const auto array = values.cast<Array<T>>();
  return {array.data(), array.data() + array.size()};
}

template <class Range>
auto to_array(const Range& values) {
  return Array<typename Range::value_type>(std::ssize(values), values.data());
}

template <class Work>
auto without_gil(Work work) {
  const py::gil_scoped_release release;
  return work();
}

// From a noparama._settings.Settings.
Settings to_settings(const py::handle& settings);

void bind_chain(py::module_& module);
void bind_structures(py::module_& module);
void bind_summaries(py::module_& module);

}  // namespace noparama
