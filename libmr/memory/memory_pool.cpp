#include "memory/memory_pool.hpp"

#include <boost/align/align_up.hpp>
#include <malloc.h>
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <new>

namespace mr::detail {
namespace {

using boost::alignment::align_up;

constexpr std::size_t kHugePage = MemoryPool::kHugePageBuffer + kPadding;
constexpr std::size_t kGranule = 64 << 10;  ///< Smaller buffers come from the heap.
constexpr std::align_val_t kCacheLine{64};

std::size_t capacity_for(std::size_t size) {
  size += kPadding;
  return size < kGranule ? size : align_up(size, size > kHugePage * 3 / 4 ? kHugePage : kGranule);
}

/// With what it takes to keep track of it, which matters for a million tiny runs.
std::size_t cost_of_storing(std::size_t size) { return capacity_for(size) + (size < kGranule ? 256 : 0); }

char* map_anywhere(std::size_t size) {
  auto* const start =
      static_cast<char*>(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (start == MAP_FAILED) throw std::bad_alloc();
  return start;
}

std::size_t bytes_to_huge_page(const char* address) {
  return (0 - reinterpret_cast<std::uintptr_t>(address)) % kHugePage;
}

char* map_huge_pages(std::size_t size) {
  // Mappings of their exact size lie side by side, and count as one against the kernel's limit.
  char* start = map_anywhere(size);
  if (bytes_to_huge_page(start) != 0) {
    munmap(start, size);
    char* const wider = map_anywhere(size + kHugePage);
    start = wider + kHugePage - (kHugePage - bytes_to_huge_page(wider)) % kHugePage;
    munmap(wider, static_cast<std::size_t>(start - wider));
    munmap(start + size, static_cast<std::size_t>(wider + kHugePage - start));
  }
  madvise(start, size, MADV_HUGEPAGE);
  return start;
}

}  // namespace

MemoryPool::~MemoryPool() { unmap_idle_until(0); }

std::optional<Buffer> MemoryPool::allocate_stored(std::size_t size) {
  const std::size_t cost = cost_of_storing(size);
  if (stored_.fetch_add(cost) + cost <= store_limit_) return allocate(size, cost);
  stored_ -= cost;
  return std::nullopt;
}

Buffer MemoryPool::allocate_stored_anyway(std::size_t size) {
  stored_ += cost_of_storing(size);
  return allocate(size, cost_of_storing(size));
}

void MemoryPool::trim() {
  malloc_trim(0);
  const std::scoped_lock lock(mutex_);
  unmap_idle_until(0);
}

Buffer MemoryPool::allocate(std::size_t size, std::size_t stored) {
  const std::size_t capacity = capacity_for(size);
  if (capacity < kGranule) {
    const auto release = [this, stored](char* address) {
      operator delete(address, kCacheLine);
      stored_ -= stored;
    };
    return {{static_cast<char*>(operator new(capacity, kCacheLine)), release}, size};
  }
  const Mapping mapping = acquire(capacity);
  ASAN_UNPOISON_MEMORY_REGION(mapping.address, size + kPadding);
  const auto recycle = [this, stored, capacity = mapping.capacity](char* address) {
    ASAN_POISON_MEMORY_REGION(address, capacity);
    const std::scoped_lock lock(mutex_);
    idle_.emplace(capacity, address);
    stored_ -= stored;
  };
  return {{mapping.address, recycle}, size};
}

MemoryPool::Mapping MemoryPool::acquire(std::size_t capacity) {
  const std::scoped_lock lock(mutex_);
  if (const auto fit = idle_.lower_bound(capacity); fit != idle_.end() && fit->first <= capacity + capacity / 8) {
    const Mapping mapping{fit->second, fit->first};
    idle_.erase(fit);
    return mapping;
  }
  unmap_idle_until(budget_ > capacity ? budget_ - capacity : 0);
  // Huge pages that were just freed are cheap to get again, and ones that the host has never backed are not.
  for (std::size_t freed = 0;
       freed < capacity && capacity >= kHugePage && idle_.lower_bound(kHugePage) != idle_.end();) {
    freed += unmap(idle_.lower_bound(kHugePage));
  }
  const Mapping mapping{capacity >= kHugePage ? map_huge_pages(capacity) : map_anywhere(capacity), capacity};
  mapped_ += capacity;
  peak_ = std::max(peak_.load(), mapped_);
  return mapping;
}

void MemoryPool::unmap_idle_until(std::size_t mapped) {
  while (mapped_ > mapped && !idle_.empty()) unmap(std::prev(idle_.end()));
}

std::size_t MemoryPool::unmap(Idle::iterator idle) {
  const auto [capacity, address] = *idle;
  idle_.erase(idle);
  ASAN_UNPOISON_MEMORY_REGION(address, capacity);
  munmap(address, capacity);
  mapped_ -= capacity;
  return capacity;
}

}  // namespace mr::detail
