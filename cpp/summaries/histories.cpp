#include "summaries/histories.hpp"

#include <cstdint>
#include <stdexcept>
#include <unordered_map>

namespace noparama {

Histories::Histories(std::span<const DrawnLabels> draws, int items)
    : length(static_cast<int>(draws.size())), row_of_item(items) {
  // Two histories with one 64-bit hash are too rare to matter, and would only be moved together.
  std::vector<std::uint64_t> hashes(items);
  for (const DrawnLabels labels : draws) {
    unsigned largest = 0;
    for (int item = 0; item < items; ++item) {
      const std::uint64_t mixed = (hashes[item] + labels[item] + 1) * 0x9e3779b97f4a7c15;
      hashes[item] = mixed ^ (mixed >> 29);
      largest = std::max(largest, static_cast<unsigned>(labels[item]));
    }
    if (largest >= static_cast<unsigned>(items))
      throw std::invalid_argument("a label is out of range");
    first_cells.push_back(first_cells.back() + static_cast<int>(largest) + 1);
  }
  std::unordered_map<std::uint64_t, int> row_of_hash;
  std::vector<int> examples;
  for (int item = 0; item < items; ++item) {
    const auto [entry, added] = row_of_hash.try_emplace(hashes[item], rows());
    if (added) examples.push_back(item), weights.push_back(0);
    ++weights[row_of_item[item] = entry->second];
  }
  cells.resize(std::size_t(rows()) * length);
  // In blocks of rows, so that the transposition stays in cache.
  for (int first = 0; first < rows(); first += 128) {
    for (int t = 0; t < length; ++t) {
      for (int row = first; row < std::min(rows(), first + 128); ++row) {
        cells[std::size_t(row) * length + t] = first_cells[t] + draws[t][examples[row]];
      }
    }
  }
}

std::vector<int> Histories::expand(const std::vector<int>& labels) const {
  std::vector<int> result = row_of_item;
  for (int& entry : result) entry = labels[entry];
  return result;
}

}  // namespace noparama
