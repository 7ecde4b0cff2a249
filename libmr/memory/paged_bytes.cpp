#include "memory/paged_bytes.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <array>

#include "storage/scratch.hpp"
#include "storage/scratch_access.hpp"

namespace mr::detail {
namespace {

constexpr std::size_t kPageSize = PagedBytes::kPageBytes;

/// Evicts by the clock algorithm. Thread-safe.
class PageCache {
 public:
  static PageCache& get() {
    static PageCache& instance = *new PageCache;  // Tasks may outlive main.
    return instance;
  }

  std::uint32_t add(std::string_view bytes) {
    const std::scoped_lock lock(mutex_);
    Slot& slot = vacant_slot();
    if (free_pages_.empty()) free_pages_.push_back(pages_++);
    hold(slot, free_pages_.back());
    free_pages_.pop_back();
    std::ranges::copy(bytes, slot.bytes.data());
    slot.is_dirty = true;
    return *slot.page;
  }

  void read(std::uint32_t page, std::size_t offset, std::span<char> into) {
    const std::scoped_lock lock(mutex_);
    std::copy_n(slot_of(page).bytes.data() + offset, into.size(), into.data());
  }

  void write(std::uint32_t page, std::size_t offset, std::string_view bytes) {
    const std::scoped_lock lock(mutex_);
    Slot& slot = slot_of(page);
    std::ranges::copy(bytes, slot.bytes.data() + offset);
    slot.is_dirty = true;
  }

  void remove(std::span<const std::uint32_t> pages) {
    const std::scoped_lock lock(mutex_);
    for (const std::uint32_t page : pages) {
      if (const auto cached = slots_by_page_.find(page); cached != slots_by_page_.end()) vacate(*cached->second);
      free_pages_.push_back(page);
    }
    if (free_pages_.size() != pages_) return;
    free_pages_ = std::vector<std::uint32_t>();
    pages_ = 0;
    file_.reset();
  }

 private:
  static constexpr std::size_t kSlots = (6 << 20) / kPageSize;

  struct Slot {
    std::optional<std::uint32_t> page;
    bool is_dirty = false;
    bool was_used = false;
    std::array<char, kPageSize> bytes{};
  };

  Slot& slot_of(std::uint32_t page) {
    if (const auto cached = slots_by_page_.find(page); cached != slots_by_page_.end()) {
      cached->second->was_used = true;
      return *cached->second;
    }
    Slot& slot = vacant_slot();
    file_.value().read(page * kPageSize, slot.bytes);
    hold(slot, page);
    return slot;
  }

  /// It stays vacant until it is told to hold a page.
  Slot& vacant_slot() {
    if (vacant_.empty() && slots_.size() < kSlots) vacant_.push_back(&slots_.emplace_back());
    while (vacant_.empty()) {
      Slot& slot = slots_[hand_++ % kSlots];
      if (std::exchange(slot.was_used, false)) continue;
      if (slot.is_dirty && !file_) file_.emplace(scratch_directory());
      if (slot.is_dirty) file_->write(*slot.page * kPageSize, {slot.bytes.data(), kPageSize});
      vacate(slot);
    }
    return *vacant_.back();
  }

  void hold(Slot& slot, std::uint32_t page) {
    slots_by_page_.emplace(page, &slot);
    vacant_.pop_back();
    slot.page = page;
    slot.is_dirty = false;
    slot.was_used = true;
  }

  void vacate(Slot& slot) {
    slots_by_page_.erase(*std::exchange(slot.page, std::nullopt));
    vacant_.push_back(&slot);
  }

  std::mutex mutex_;
  std::deque<Slot> slots_;
  std::vector<Slot*> vacant_;
  boost::unordered_flat_map<std::uint32_t, Slot*> slots_by_page_;
  std::size_t hand_ = 0;
  std::uint32_t pages_ = 0;
  std::vector<std::uint32_t> free_pages_;
  std::optional<ScratchFile> file_;
};

}  // namespace

PagedBytes::~PagedBytes() {
  if (!pages_.empty()) PageCache::get().remove(pages_);
}

void PagedBytes::append(std::string_view bytes) {
  while (tail_.size() + bytes.size() >= kPageSize) {
    const std::size_t room = kPageSize - tail_.size();
    pages_.push_back(PageCache::get().add(tail_.append(bytes.substr(0, room))));
    tail_.clear();
    bytes.remove_prefix(room);
  }
  tail_ += bytes;
}

void PagedBytes::read(std::uint64_t offset, std::span<char> into) const {
  while (!into.empty() && offset / kPageSize < pages_.size()) {
    const std::size_t count = std::min(into.size(), kPageSize - offset % kPageSize);
    PageCache::get().read(pages_[offset / kPageSize], offset % kPageSize, into.first(count));
    offset += count;
    into = into.subspan(count);
  }
  if (!into.empty()) tail_.copy(into.data(), into.size(), offset % kPageSize);
}

void PagedBytes::write(std::uint64_t offset, std::string_view bytes) {
  while (!bytes.empty() && offset / kPageSize < pages_.size()) {
    const std::size_t count = std::min(bytes.size(), kPageSize - offset % kPageSize);
    PageCache::get().write(pages_[offset / kPageSize], offset % kPageSize, bytes.substr(0, count));
    offset += count;
    bytes.remove_prefix(count);
  }
  if (!bytes.empty()) std::ranges::copy(bytes, &tail_[offset % kPageSize]);
}

}  // namespace mr::detail
