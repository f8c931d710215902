#include "summaries/agreement.hpp"

#include <stdexcept>
#include <utility>

namespace noparama {

std::vector<int> overlaps(std::span<const DrawnLabels> draws, Items labels) {
  const auto checked = [&](int label) {
    if (label < 0 || label >= std::ssize(labels)) throw std::out_of_range("unknown label");
    return label;
  };
  std::vector<std::vector<int>> members;
  for (int item = 0; item < std::ssize(labels); ++item) {
    if (checked(labels[item]) >= std::ssize(members)) members.resize(labels[item] + 1);
    members[labels[item]].push_back(item);
  }
  std::vector<int> cells, counts(labels.size()), met;
  for (int t = 0; t < std::ssize(draws); ++t) {
    for (int k = 0; k < std::ssize(members); ++k) {
      for (const int item : members[k]) {
        if (counts[checked(draws[t][item])]++ == 0) met.push_back(draws[t][item]);
      }
      for (const int c : met) cells.insert(cells.end(), {t, k, c, std::exchange(counts[c], 0)});
      met.clear();
    }
  }
  return cells;
}

void coclustering(std::span<const DrawnLabels> draws, Items items, double* out, Workers& workers) {
  // This many histories stay in cache while all the others pass by.
  constexpr std::size_t kBlock = 16;
  const std::size_t length = draws.size(), count = items.size();
  std::vector<int> histories(count * length);
  for (std::size_t t = 0; t < length; ++t) {
    for (std::size_t i = 0; i < count; ++i) histories[i * length + t] = draws[t][items[i]];
  }
  workers.run(static_cast<int>((count + kBlock - 1) / kBlock), true, [&](int block) {
    const std::size_t first = block * kBlock, last = std::min(count, first + kBlock);
    for (std::size_t j = first; j < count; ++j) {
      for (std::size_t i = first; i < last; ++i) {
        const int *a = &histories[i * length], *b = &histories[j * length];
        int together = 0;
        for (std::size_t t = 0; t < length; ++t) together += a[t] == b[t];
        out[i * count + j] = out[j * count + i] = static_cast<double>(together) / length;
      }
    }
  });
}

}  // namespace noparama
