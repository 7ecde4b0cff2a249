/// How encoded records lie in a block: a header with both sizes, the key, the value.
#pragma once

#include <mr/detail/bytes.hpp>

#include <array>
#include <exception>
#include <span>
#include <string_view>
#include <utility>

namespace mr::detail {

inline constexpr std::size_t kShortHeader = 2;  ///< One byte for each size.
inline constexpr std::size_t kLongHeader = 9;   ///< kLongMark, then four bytes for each size.
inline constexpr std::uint8_t kLongMark = 0xFF;

struct Record {
  const char* data;
  std::uint32_t key_size;
  std::uint32_t value_size;

  [[nodiscard]] std::string_view key() const { return {data, key_size}; }
  [[nodiscard]] std::string_view value() const { return {data + key_size, value_size}; }
  [[nodiscard]] const char* end() const { return data + key_size + value_size; }
};

inline Record read_record(const char* header) {
  const auto first = load<std::uint8_t>(header);
  if (first != kLongMark) [[likely]]
    return {header + kShortHeader, first, load<std::uint8_t>(header + 1)};
  return {header + kLongHeader, load<std::uint32_t>(header + 1), load<std::uint32_t>(header + 5)};
}

/// Writes a record whose sizes are known only as bounds. Each function writes its part at the given address and
/// returns its end. `header` needs room for kLongHeader and both bounds.
template <class WriteKey, class WriteValue>
[[gnu::always_inline]] inline Record write_record(char* header, std::size_t key_bound, std::size_t value_bound,
                                                  WriteKey write_key, WriteValue write_value) {
  const bool is_short = key_bound < kLongMark && value_bound <= 0xFF;
  char* const key = header + (is_short ? kShortHeader : kLongHeader);
  char* const value = write_key(key);
  const Record record{key, static_cast<std::uint32_t>(value - key),
                      static_cast<std::uint32_t>(write_value(value) - value)};
  if (is_short) [[likely]] {
    store(header, static_cast<std::uint16_t>(record.key_size | record.value_size << 8));
  } else {
    store(store(store(header, kLongMark), record.key_size), record.value_size);
  }
  return record;
}

struct SortedRecord : Record {
  bool repeats_key;  ///< The record before it has an equal key.
};

/// Records in key order. A record stays valid until the stream is asked for one after it.
class RecordStream {
 public:
  RecordStream() = default;
  RecordStream(const RecordStream&) = delete;
  RecordStream& operator=(const RecordStream&) = delete;
  virtual ~RecordStream() = default;

  /// The next record, or null at the end.
  const SortedRecord* peek() { return next_ != end_ || refill() ? next_ : nullptr; }
  void pop() { ++next_; }

  /// Some records, all valid together; none at the end.
  std::span<const SortedRecord> take_batch() {
    if (peek() == nullptr) return {};
    return {std::exchange(next_, end_), end_};
  }

  /// How many records the stream has produced.
  [[nodiscard]] std::uint64_t count() const { return count_; }

  /// Writes the next records to `batch` and returns their number, which is 0 only at the end.
  virtual std::size_t fill(std::span<SortedRecord> batch) = 0;

 private:
  bool refill() {
    // A reducer may catch the failure. The stream must not then go on, or seem to have ended.
    if (failure_) std::rethrow_exception(failure_);
    std::size_t size = 0;
    try {
      size = fill(batch_);
    } catch (...) {
      failure_ = std::current_exception();
      throw;
    }
    next_ = batch_.data();
    end_ = next_ + size;
    count_ += size;
    return size != 0;
  }

  std::array<SortedRecord, 256> batch_{};
  const SortedRecord* next_ = nullptr;
  const SortedRecord* end_ = nullptr;
  std::uint64_t count_ = 0;
  std::exception_ptr failure_;
};

}  // namespace mr::detail
