#include "core/chain.hpp"

#include "samplers/start.hpp"

namespace noparama {
namespace {

enum Purpose { kStart, kRebuild, kSweep, kRecord };

}  // namespace

void Partitions::append(const State& state, Workers& workers) {
  if (wide.empty() && state.cluster_count() > 256) {
    wide.resize(narrow.size());
    std::copy_n(narrow.begin(), written, wide.begin());
  }
  if (wide.empty()) {
    state.write_labels(&narrow[written], workers);
  } else {
    state.write_labels(&wide[written], workers);
  }
  written += state.items();
}

Chain::Chain(Problem problem, std::vector<Settings> moves, std::uint64_t key, Bookmark bookmark)
    : problem_(std::move(problem)),
      move_settings_(std::move(moves)),
      streams_(key),
      bookmark_(std::move(bookmark)),
      sweep_(bookmark_.sweep),
      tally_(bookmark_.tally) {}

void Chain::advance(std::int64_t first, std::int64_t last, const Recording& recording, Draws& draws,
                    int threads) {
  if (first < sweep_) throw std::invalid_argument("the chain is already past the first sweep");
  Workers workers(threads, &stop_);
  const auto context_for = [&](Purpose purpose) {
    return Context{streams_.stream(purpose).stream(sweep_), workers, tally_, sweep_};
  };
  if (bookmark_.snapshot.labels.empty()) {
    bookmark_.snapshot = fast_start(problem_, streams_.stream(kStart), workers);
  }
  while (sweep_ < last) {
    workers.poll();
    if (sweep_ % kRefreshPeriod == 0 || !state_) {
      Context context = context_for(kRebuild);
      if (state_) bookmark_ = {sweep_, state_->snapshot(context), tally_};
      rebuild(context);
    }
    Context context = context_for(kSweep);
    for (const auto& move : moves_) move->apply(*state_, context);
    state_->update_given_partition(context);
    ++sweep_;
    if (sweep_ > first && recording.draws_in(sweep_) > recording.draws_in(sweep_ - 1)) {
      Context aside = context_for(kRecord);
      record(recording.draws_in(sweep_ - 1), recording, draws, aside);
    }
  }
}

void Chain::rebuild(Context& context) {
  moves_.clear();
  state_.emplace(problem_, bookmark_.snapshot, context);
  for (const Settings& settings : move_settings_) moves_.push_back(Registry<Move>::make(settings));
}

void Chain::record(std::int64_t draw, const Recording& recording, Draws& draws, Context& context) {
  double entropy = 0;
  for (const int cluster : state_->clusters()) {
    const double share = static_cast<double>(state_->size(cluster)) / items();
    entropy -= share * std::log(share);
  }
  draws.trace.insert(draws.trace.end(),
                     {static_cast<double>(state_->cluster_count()), entropy, state_->log_joint()});
  for (const double value : state_->hyperparameters()) draws.trace.push_back(value);

  if (draw % recording.partition_stride == 0) draws.partitions.append(*state_, context.workers);
  if (draw % recording.component_stride == 0) {
    for (const int cluster : state_->clusters()) draws.sizes.push_back(state_->size(cluster));
    state_->pack_parameters(context, draws.parameters);
  }
}

}  // namespace noparama
