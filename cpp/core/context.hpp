#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "core/random.hpp"
#include "core/workers.hpp"

namespace noparama {

// Proposals and acceptances, by type of move.
using Tally = std::map<std::string, std::array<std::int64_t, 2>, std::less<>>;

// What a move gets beside the state.
struct Context {
  Rng rng;
  Workers& workers;
  Tally& tally;
  std::int64_t sweep = 0;

  void count(std::string_view type, std::int64_t proposed, std::int64_t accepted) {
    auto entry = tally.find(type);
    if (entry == tally.end()) entry = tally.try_emplace(std::string(type)).first;
    entry->second[0] += proposed;
    entry->second[1] += accepted;
  }
};

}  // namespace noparama
