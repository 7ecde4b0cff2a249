#pragma once

#include <mr/detail/buffer.hpp>
#include <mr/detail/bytes.hpp>

#include <atomic>
#include <map>
#include <mutex>
#include <optional>

namespace mr::detail {

/// Hands out uninitialized buffers and recycles them, because fresh pages are slow. It outlives its buffers.
/// Thread-safe.
class MemoryPool {
 public:
  /// The largest buffer that takes just one huge page.
  static constexpr std::size_t kHugePageBuffer = (2 << 20) - kPadding;

  /// Idle memory goes back to the system before the pool grows past `budget`.
  explicit MemoryPool(std::size_t budget) : budget_(budget) {}
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;
  ~MemoryPool();

  /// Working memory, which the caller keeps within its own share.
  [[nodiscard]] Buffer allocate(std::size_t size) { return allocate(size, 0); }

  /// Memory for stored map output, unless that would pass the store's limit.
  [[nodiscard]] std::optional<Buffer> allocate_stored(std::size_t size);
  /// The same even past the limit, so that less else is stored.
  [[nodiscard]] Buffer allocate_stored_anyway(std::size_t size);
  void set_store_limit(std::size_t bytes) { store_limit_ = bytes; }

  /// The most that it has held.
  [[nodiscard]] std::size_t peak() const { return peak_; }

  /// Gives all idle memory back to the system, also the heap's.
  void trim();

 private:
  using Idle = std::multimap<std::size_t, char*>;  ///< By capacity.
  struct Mapping {
    char* address;
    std::size_t capacity;
  };

  Buffer allocate(std::size_t size, std::size_t stored);
  Mapping acquire(std::size_t capacity);
  void unmap_idle_until(std::size_t mapped);
  std::size_t unmap(Idle::iterator idle);

  const std::size_t budget_;
  std::atomic<std::size_t> store_limit_ = 0;
  std::atomic<std::size_t> stored_ = 0;
  std::atomic<std::size_t> peak_ = 0;

  std::mutex mutex_;
  Idle idle_;
  std::size_t mapped_ = 0;
};

}  // namespace mr::detail
