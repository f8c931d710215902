#include "families/gaussian.hpp"

#include "families/family_table.hpp"
#include "families/far_gaussian.hpp"

namespace noparama {
namespace {

const bool has_near_gaussian = register_sized_family<Gaussian, 1, 2, 3, 4>("near_gaussian");
const bool has_far_gaussian = register_family<FarGaussian>("far_gaussian");
const bool has_gaussian = Registry<ClusterTable>::add("gaussian", [](const Settings& settings) {
  const char* name = settings.has("far_share") ? "far_gaussian" : "near_gaussian";
  return Registry<ClusterTable>::make({name, settings.values, {}});
});

}  // namespace
}  // namespace noparama
