// Dahl's (2003) sequentially allocated merge-split: split_merge.hpp's ratio, with a random pair of
// anchors, selection 1 and the sequential allocator.
#include "samplers/sequential_allocator.hpp"

namespace noparama {
namespace {

struct Sams final : PairMove {
  explicit Sams(const Settings& settings)
      : PairMove(settings, std::make_unique<SequentialAllocator>(settings)) {}
};

const bool has_sams = Registry<Move>::add<Sams>("sams");

}  // namespace
}  // namespace noparama
