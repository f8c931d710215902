#pragma once

#include <algorithm>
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

// Work on fewer items than this is not worth sharing between threads.
inline constexpr int kSpreadItems = 4096;

// The threads of one call into the core. None outlives the call, so a later fork is safe.
class Workers {
 public:
  // `stop` may be raised from any thread, and makes poll() and run() throw Interrupted.
  explicit Workers(int threads, const std::atomic<bool>* stop = nullptr);
  ~Workers();

  // Runs task(0), ..., task(count - 1) in any order; on the calling thread alone unless `spread`.
  template <class Task>
  void run(int count, bool spread, const Task& task) {
    if (spread && count > 1 && thread_count_ > 1) return share_out(count, std::cref(task));
    for (int index = 0; index < count; ++index) {
      poll();
      task(index);
    }
  }

  int threads() const { return thread_count_; }

  void poll() const {
    if (stop_ && stop_->load(std::memory_order_relaxed)) throw Interrupted();
  }

 private:
  // Each thread begins with its own run of the tasks, so that it finds their data in its cache from
  // sweep to sweep, and then helps the others.
  struct alignas(64) Share {
    std::atomic<int> next;
    int end;
  };

  void share_out(int count, const std::function<void(int)>& task);
  void serve(int thread);
  void take_tasks(int thread);

  const int thread_count_;
  const std::atomic<bool>* const stop_;
  std::vector<std::thread> helpers_;
  const std::function<void(int)>* task_ = nullptr;
  std::vector<Share> shares_;
  std::atomic<int> round_ = 0, busy_helpers_ = 0;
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
