#include "families/gaussian.hpp"

#include "families/family_table.hpp"

namespace noparama {
namespace {

const bool has_gaussian = register_sized_family<Gaussian, 1, 2, 3, 4>("gaussian");

}  // namespace
}  // namespace noparama
