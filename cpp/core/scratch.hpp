// Buffers that a thread keeps from call to call.
//
// The C library aborts if memory runs out while it sets up a thread_local object. So there is only
// one that needs setting up, and a thread claims it before its work begins.
#pragma once

#include <exception>
#include <memory>
#include <vector>

namespace noparama {

inline std::vector<std::shared_ptr<void>>& thread_storage() {
  thread_local std::vector<std::shared_ptr<void>> buffers;
  return buffers;
}

inline void claim_thread_storage() {
  thread_storage();
  // Throwing needs storage too.
  [[maybe_unused]] const volatile int in_flight = std::uncaught_exceptions();
}

// This thread's one Buffer for the Purpose, which is any type that tells uses apart.
template <class Buffer, class Purpose = Buffer>
Buffer& scratch() {
  thread_local Buffer* own = nullptr;
  if (!own) [[unlikely]] {
    own = static_cast<Buffer*>(thread_storage().emplace_back(std::make_shared<Buffer>()).get());
  }
  return *own;
}

}  // namespace noparama
