#include "core/workers.hpp"

#include <chrono>
#include <cstdint>
#include <utility>

#include "core/scratch.hpp"

namespace noparama {
namespace {

// Waking a sleeping thread takes longer than most gaps between tasks, so first spin for a while.
void await_change(const std::atomic<int>& value, int old) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
  while (value == old && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  value.wait(old);
}

}  // namespace

Workers::Workers(int threads, const std::atomic<bool>* stop) : thread_count_(threads), stop_(stop) {
  claim_thread_storage();
}

Workers::~Workers() {
  task_ = nullptr;
  ++round_;
  round_.notify_all();
  for (auto& helper : helpers_) helper.join();
}

void Workers::share_out(int count, const std::function<void(int)>& task) {
  if (round_ == 0) {
    shares_ = std::vector<Share>(thread_count_);
    while (std::ssize(helpers_) + 1 < thread_count_) {
      helpers_.emplace_back(&Workers::serve, this, static_cast<int>(helpers_.size()) + 1);
    }
  }
  task_ = &task;
  for (int thread = 0, first = 0; thread < thread_count_; first = shares_[thread++].end) {
    shares_[thread].next = first;
    shares_[thread].end = static_cast<int>(std::int64_t{count} * (thread + 1) / thread_count_);
  }
  busy_helpers_ = thread_count_ - 1;
  ++round_;
  round_.notify_all();
  take_tasks(0);
  while (const int busy = busy_helpers_) await_change(busy_helpers_, busy);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Workers::serve(int thread) {
  claim_thread_storage();
  for (int round = 0;; ++round) {
    await_change(round_, round);
    if (!task_) return;
    take_tasks(thread);
    --busy_helpers_;
    busy_helpers_.notify_one();
  }
}

void Workers::take_tasks(int thread) {
  try {
    for (int turn = 0; turn < thread_count_; ++turn) {
      Share& share = shares_[(thread + turn) % thread_count_];
      for (int index; share.next < share.end && (index = share.next++) < share.end;) {
        poll();
        (*task_)(index);
      }
    }
  } catch (...) {
    const std::lock_guard lock(failure_mutex_);
    failure_ = std::current_exception();
  }
}

}  // namespace noparama
