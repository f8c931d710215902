#include "core/workers.hpp"

#include <chrono>
#include <utility>

namespace noparama {
namespace {

// Waking a sleeping thread takes longer than most gaps between tasks, so first spin for a while.
void await_change(const std::atomic<int>& value, int old) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
  while (value == old && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  value.wait(old);
}

}  // namespace

Workers::~Workers() {
  task_ = nullptr;
  ++round_;
  round_.notify_all();
  for (auto& helper : helpers_) helper.join();
}

void Workers::run(int count, bool spread, const std::function<void(int)>& task) {
  if (!spread || count < 2 || thread_count_ < 2) {
    for (int index = 0; index < count; ++index) {
      poll();
      task(index);
    }
    return;
  }
  if (round_ == 0) {
    while (std::ssize(helpers_) + 1 < thread_count_) helpers_.emplace_back([this] { serve(); });
  }
  task_ = &task;
  task_count_ = count;
  next_task_ = 0;
  busy_helpers_ = thread_count_ - 1;
  ++round_;
  round_.notify_all();
  take_tasks();
  while (const int busy = busy_helpers_) await_change(busy_helpers_, busy);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Workers::serve() {
  for (int round = 0;; ++round) {
    await_change(round_, round);
    if (!task_) return;
    take_tasks();
    --busy_helpers_;
    busy_helpers_.notify_one();
  }
}

void Workers::take_tasks() {
  try {
    for (int index = next_task_++; index < task_count_; index = next_task_++) {
      poll();
      (*task_)(index);
    }
  } catch (...) {
    const std::lock_guard lock(failure_mutex_);
    failure_ = std::current_exception();
  }
}

}  // namespace noparama
