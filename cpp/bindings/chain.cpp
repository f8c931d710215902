#include "core/chain.hpp"

#include "bindings/bindings.hpp"

namespace noparama {
namespace {

Chain* make_chain(const Array<double>& rows, py::handle family, py::handle prior, py::list moves,
                  std::uint64_t key, py::handle bookmark) {
  std::vector<Settings> move_settings;
  for (const auto& move : moves) move_settings.push_back(to_settings(move));
  return new Chain(
      {view(rows), to_settings(family), to_settings(prior)}, move_settings, key,
      {bookmark.attr("sweep").cast<std::int64_t>(),
       {to_vector<int>(bookmark.attr("labels")), to_vector<double>(bookmark.attr("parameters")),
        to_vector<double>(bookmark.attr("hyperparameters"))},
       bookmark.attr("tally").cast<Tally>()});
}

py::tuple advance(Chain& chain, std::int64_t first, std::int64_t last, std::int64_t burn,
                  std::int64_t thin, std::int64_t partition_stride, std::int64_t component_stride,
                  int threads) {
  if (std::min({thin, partition_stride, component_stride}) < 1 || last < first || burn < 0) {
    throw std::invalid_argument("the sweeps to record are not valid");
  }
  const Recording recording{burn, thin, partition_stride, component_stride};
  const py::ssize_t kept = recording.partitions_in(last) - recording.partitions_in(first);
  const std::vector<py::ssize_t> shape{kept, chain.items()};
  Array<std::uint8_t> bytes(shape);
  Draws draws;
  draws.partitions.narrow = {bytes.mutable_data(), static_cast<std::size_t>(bytes.size())};
  without_gil([&] { chain.advance(first, last, recording, draws, threads); });
  py::array partitions = bytes;
  if (!draws.partitions.wide.empty()) partitions = Array<int>(shape, draws.partitions.wide.data());
  return py::make_tuple(to_array(draws.trace), partitions, to_array(draws.sizes),
                        to_array(draws.parameters));
}

py::tuple bookmark(const Chain& chain) {
  const auto& [sweep, snapshot, tally] = chain.bookmark();
  return py::make_tuple(sweep, to_array(snapshot.labels), to_array(snapshot.parameters),
                        to_array(snapshot.hyperparameters), tally);
}

}  // namespace

void bind_chain(py::module_& module) {
  module.attr("REFRESH_PERIOD") = Chain::kRefreshPeriod;
  // The chain reads the caller's rows in place, so they must not be converted into a copy.
  py::class_<Chain>(module, "Chain", py::module_local())
      .def(py::init(&make_chain), py::arg("rows").noconvert(), py::arg("family"), py::arg("prior"),
           py::arg("moves"), py::arg("key"), py::arg("bookmark"), py::keep_alive<1, 2>())
      .def("advance", &advance)
      .def("interrupt", &Chain::interrupt)
      .def("bookmark", &bookmark)
      .def("bookmark_sweep", [](const Chain& chain) { return chain.bookmark().sweep; })
      .def("tally", &Chain::tally);
}

}  // namespace noparama
