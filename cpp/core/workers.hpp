#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace noparama {

struct Interrupted : std::exception {
  const char* what() const noexcept override { return "interrupted"; }
};

// The threads of one call into the core. None outlives the call, so a later fork is safe.
class Workers {
 public:
  // `stop` may be raised from any thread, and makes poll() and run() throw Interrupted.
  explicit Workers(int threads, const std::atomic<bool>* stop = nullptr)
      : thread_count_(threads), stop_(stop) {}
  ~Workers();

  // Runs task(0), ..., task(count - 1) in any order; on the calling thread alone unless `spread`.
  void run(int count, bool spread, const std::function<void(int)>& task);

  void poll() const {
    if (stop_ && stop_->load(std::memory_order_relaxed)) throw Interrupted();
  }

 private:
  void serve();
  void take_tasks();

  const int thread_count_;
  const std::atomic<bool>* const stop_;
  std::vector<std::thread> helpers_;
  const std::function<void(int)>* task_ = nullptr;
  int task_count_ = 0;
  std::atomic<int> round_ = 0, next_task_ = 0, busy_helpers_ = 0;
  std::mutex failure_mutex_;
  std::exception_ptr failure_;
};

// Splits a count into runs of whole tiles. The runs depend on the count alone, never on the
// threads, so neither does the order in which their results are combined.
struct Chunks {
  explicit Chunks(int items, int least = 2048)
      : items(items), length(std::max(least, (items / 64 / 32 + 1) * 32)) {}
  int count() const { return (items + length - 1) / length; }
  int first(int chunk) const { return chunk * length; }
  int last(int chunk) const { return std::min(items - first(chunk), length) + first(chunk); }

  int items, length;
};

}  // namespace noparama
