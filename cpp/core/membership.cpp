#include "core/membership.hpp"

#include <stdexcept>
#include <string>

#include "core/scratch.hpp"

namespace noparama {

Membership::Membership(int items) {
  if (items < 0) throw std::invalid_argument("the number of items cannot be negative");
  labels_.assign(items, kNoCluster);
  positions_.resize(items);
}

int Membership::add_cluster() {
  if (free_ids_.empty()) {
    lists_.emplace_back();
    sizes_.push_back(0);
    exists_.push_back(true);
    return static_cast<int>(sizes_.size()) - 1;
  }
  const int cluster = free_ids_.back();
  free_ids_.pop_back();
  exists_[cluster] = true;
  return cluster;
}

void Membership::remove_cluster(int cluster) {
  check_cluster(cluster);
  if (sizes_[cluster] > 0) {
    throw std::invalid_argument("cluster " + std::to_string(cluster) + " still has members");
  }
  free_ids_.push_back(cluster);
  exists_[cluster] = false;
  // Ids are reused, so long lists that were kept would add up to clusters × items.
  if (lists_[cluster].capacity() > 1024) lists_[cluster] = std::vector<int>();
}

void Membership::assign(int cluster, int item) {
  check_cluster(cluster);
  if (cluster_of(item) != kNoCluster) {
    throw std::invalid_argument("item " + std::to_string(item) +
                                " is already assigned to cluster " + std::to_string(labels_[item]));
  }
  link(cluster, item);
}

void Membership::retract(int item) {
  if (cluster_of(item) == kNoCluster) {
    throw std::invalid_argument("item " + std::to_string(item) + " is not assigned");
  }
  unlink(item);
}

Items Membership::members(int cluster) {
  check_cluster(cluster);
  if (!listed_) {
    Workers alone(1);
    list_members(alone);
  }
  return lists_[cluster];
}

Items Membership::members(int cluster, std::vector<int>& found) const {
  if (listed_) return lists_[cluster];
  found.clear();
  for (auto at = labels_.begin(); std::ssize(found) < sizes_[cluster]; ++at) {
    at = std::find(at, labels_.end(), cluster);
    found.push_back(static_cast<int>(at - labels_.begin()));
  }
  return found;
}

int Membership::cluster_of(int item) const {
  if (item < 0 || item >= std::ssize(labels_)) {
    throw std::out_of_range("unknown item " + std::to_string(item) + ": there are " +
                            std::to_string(labels_.size()));
  }
  return labels_[item];
}

std::vector<int> Membership::clusters() const {
  std::vector<int> ids;
  for (int k = 0; k < std::ssize(exists_); ++k) {
    if (exists_[k]) ids.push_back(k);
  }
  return ids;
}

void Membership::reassign(int cluster, Items items) {
  for (const int item : items) {
    if (labels_[item] != kNoCluster) unlink(item);
    link(cluster, item);
  }
}

int Membership::exchange(std::span<const Traffic> traffic, Workers& workers) {
  int moved = 0;
  for (const Traffic& part : traffic) {
    for (const int k : part.touched()) moved += static_cast<int>(part.arrivals(k).size());
  }
  listed_ = listed_ && moved <= std::max<std::ptrdiff_t>(16, std::ssize(labels_) / 32);
  for (const Traffic& part : traffic) {
    for (const int k : part.touched()) {
      if (listed_) {
        reassign(k, part.arrivals(k));
      } else {
        sizes_[k] +=
            static_cast<int>(std::ssize(part.arrivals(k)) - std::ssize(part.departures(k)));
      }
    }
  }
  workers.run(listed_ ? 0 : static_cast<int>(traffic.size()), moved > kSpreadItems, [&](int part) {
    for (const int k : traffic[part].touched()) {
      for (const int item : traffic[part].arrivals(k)) labels_[item] = k;
    }
  });
  return moved;
}

void Membership::assign_all(Items labels) {
  listed_ = false;
  std::ranges::copy(labels, labels_.begin());
  for (const int cluster : labels) ++sizes_[cluster];
}

// Lists come out in the order of the items, however the work is divided.
void Membership::list_members(Workers& workers) {
  if (listed_) return;
  const int items = static_cast<int>(labels_.size());
  const Chunks chunks(items, std::max(kSpreadItems, items / workers.threads() + 1));
  // For each chunk and cluster, the members in earlier chunks. The padding spares false sharing.
  const std::size_t stride = lists_.size() + 16;
  auto& earlier = scratch<std::vector<int>, Membership>();
  earlier.assign(chunks.count() * stride, 0);
  workers.run(chunks.count() - 1, true, [&](int chunk) {
    int* const counts = &earlier[(chunk + 1) * stride];
    for (int item = chunks.first(chunk), last = chunks.last(chunk); item < last; ++item) {
      if (labels_[item] != kNoCluster) ++counts[labels_[item]];
    }
  });
  for (std::size_t at = stride; at < earlier.size(); ++at) earlier[at] += earlier[at - stride];
  for (std::size_t k = 0; k < lists_.size(); ++k) lists_[k].resize(sizes_[k]);
  workers.run(chunks.count(), true, [&](int chunk) {
    int* const filled = &earlier[chunk * stride];
    for (int item = chunks.first(chunk), last = chunks.last(chunk); item < last; ++item) {
      const int k = labels_[item];
      if (k != kNoCluster) lists_[k][positions_[item] = filled[k]++] = item;
    }
  });
  listed_ = true;
}

void Membership::swap_members(int cluster, int first, int second) {
  auto& list = lists_[cluster];
  const int was_first = list[first], was_second = list[second];
  list[first] = was_second;
  list[second] = was_first;
  positions_[was_second] = first;
  positions_[was_first] = second;
}

void Membership::check_cluster(int cluster) const {
  if (cluster < 0 || cluster >= std::ssize(exists_) || !exists_[cluster]) {
    throw std::out_of_range("unknown cluster " + std::to_string(cluster));
  }
}

void Membership::link(int cluster, int item) {
  if (listed_) {
    lists_[cluster].push_back(item);
    positions_[item] = sizes_[cluster];
  }
  labels_[item] = cluster;
  ++sizes_[cluster];
}

void Membership::unlink(int item) {
  const int cluster = labels_[item];
  if (listed_) {
    auto& list = lists_[cluster];
    list[positions_[item]] = list.back();
    positions_[list.back()] = positions_[item];
    list.pop_back();
  }
  labels_[item] = kNoCluster;
  --sizes_[cluster];
}

}  // namespace noparama
