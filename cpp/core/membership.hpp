#pragma once

#include <vector>

#include "core/traffic.hpp"
#include "core/workers.hpp"

namespace noparama {

// The clusters × items matrix with at most one 1 per column. An update is O(1), and one that
// throws changes nothing. The id of a removed cluster may be handed out again.
class Membership {
 public:
  explicit Membership(int items);

  int add_cluster();
  void remove_cluster(int cluster);
  void assign(int cluster, int item);
  void retract(int item);

  Items members(int cluster);
  // The same without building any list that was dropped; `found` is scratch space.
  Items members(int cluster, std::vector<int>& found) const;
  int cluster_of(int item) const;
  std::vector<int> clusters() const;
  const std::vector<int>& labels() const { return labels_; }
  int size(int cluster) const { return sizes_[cluster]; }

  // Moves items from wherever they are. Unchecked: this is the samplers' bulk path.
  void reassign(int cluster, Items items);
  // The same for a parallel step; returns how many moved. If they are many, member lists are
  // dropped until one is asked for.
  int exchange(std::span<const Traffic> traffic, Workers& workers);
  // The same for every item, none of which may be assigned yet.
  void assign_all(Items labels);
  // Builds dropped lists now, on all threads.
  void list_members(Workers& workers);
  // The order of a member list means nothing, so a sampler may shuffle it in place.
  void swap_members(int cluster, int first, int second);

 private:
  void check_cluster(int cluster) const;
  void link(int cluster, int item);
  void unlink(int item);

  std::vector<int> labels_, positions_, sizes_, free_ids_;
  std::vector<char> exists_;
  std::vector<std::vector<int>> lists_;
  bool listed_ = true;
};

}  // namespace noparama
