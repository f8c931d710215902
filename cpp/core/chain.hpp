#pragma once

#include <optional>

#include "core/state.hpp"

namespace noparama {

// Which sweeps are draws, and which draws keep more than their traces.
struct Recording {
  std::int64_t burn, thin, partition_stride, component_stride;

  std::int64_t draws_in(std::int64_t sweeps) const {
    return std::max<std::int64_t>(0, sweeps - burn) / thin;
  }
  std::int64_t partitions_in(std::int64_t sweeps) const {
    return (draws_in(sweeps) + partition_stride - 1) / partition_stride;
  }
};

// The kept partitions, one after the other. A label takes a byte of the caller's buffer until one
// does not fit; from then on all are in `wide`.
struct Partitions {
  void append(const State& state, Workers& workers);

  std::span<std::uint8_t> narrow;
  std::vector<int> wide;
  std::size_t written = 0;
};

struct Draws {
  std::vector<double> trace;  // per draw: clusters, entropy, log joint, then the hyperparameters
  Partitions partitions;
  std::vector<int> sizes;  // per cluster of each draw that keeps its components
  std::vector<double> parameters;
};

// All that a chain needs to go on as if it had never stopped.
struct Bookmark {
  std::int64_t sweep = 0;
  Snapshot snapshot;
  Tally tally;
};

// Every kRefreshPeriod sweeps a chain writes a bookmark and rebuilds itself from it. That clears
// the drift of running statistics, and it makes a bookmark enough to resume exactly: the sweeps
// since are replayed, as their random numbers depend only on the key and the sweep.
class Chain {
 public:
  static constexpr int kRefreshPeriod = 128;

  // Without labels in the bookmark, the chain makes its own start.
  Chain(Problem problem, std::vector<Settings> moves, std::uint64_t key, Bookmark bookmark);

  // Runs up to sweep `last`, and records the draws made after sweep `first`.
  void advance(std::int64_t first, std::int64_t last, const Recording& recording, Draws& draws,
               int threads);
  // Makes a running or later advance() throw Interrupted.
  void interrupt() { stop_ = true; }

  int items() const { return problem_.data.rows; }
  const Bookmark& bookmark() const { return bookmark_; }
  const Tally& tally() const { return tally_; }

 private:
  void rebuild(Context& context);
  void record(std::int64_t draw, const Recording& recording, Draws& draws, Context& context);

  const Problem problem_;
  const std::vector<Settings> move_settings_;
  const Rng streams_;
  Bookmark bookmark_;
  std::int64_t sweep_;
  Tally tally_;
  std::optional<State> state_;
  std::vector<std::unique_ptr<Move>> moves_;
  std::atomic<bool> stop_ = false;
};

}  // namespace noparama
