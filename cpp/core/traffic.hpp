#pragma once

#include <vector>

#include "core/data.hpp"

namespace noparama {

// The items that enter and leave each cluster in one part of a parallel step.
class alignas(64) Traffic {
 public:
  void reset(int id_limit) {
    for (const int cluster : touched_) {
      flows_[cluster].arrivals.clear();
      flows_[cluster].departures.clear();
    }
    touched_.clear();
    if (std::ssize(flows_) < id_limit) flows_.resize(id_limit);
  }

  void add(int item, int from, int to) {
    if (from != kNoCluster) touch(from).departures.push_back(item);
    touch(to).arrivals.push_back(item);
  }

  Clusters touched() const { return touched_; }
  Items arrivals(int cluster) const { return flows_[cluster].arrivals; }
  Items departures(int cluster) const { return flows_[cluster].departures; }

 private:
  struct Flow {
    std::vector<int> arrivals, departures;
  };

  Flow& touch(int cluster) {
    Flow& flow = flows_[cluster];
    if (flow.arrivals.empty() & flow.departures.empty()) touched_.push_back(cluster);
    return flow;
  }

  std::vector<Flow> flows_;
  std::vector<int> touched_;
};

}  // namespace noparama
