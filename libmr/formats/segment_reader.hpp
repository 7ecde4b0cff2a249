#pragma once

#include <mr/detail/bytes.hpp>

#include "formats/file_cursor.hpp"

namespace mr::detail {

/// Goes through the segments of a split. A reader of a format adds where each item of its batch came from.
class SegmentReader {
 public:
  SegmentReader(const Split& split, TaskMemory& memory, Pulse& pulse) : split_(split), memory_(memory), pulse_(pulse) {}
  SegmentReader(const SegmentReader&) = delete;
  SegmentReader& operator=(const SegmentReader&) = delete;
  virtual ~SegmentReader() { current_input = {}; }

  /// Closes the open segment and opens the next. Null at the end.
  FileCursor* next_segment() {
    current_input = {};
    if (cursor_) bytes_read_ += cursor_->finish();
    cursor_.reset();
    return next_ == split_.size() ? nullptr : &cursor_.emplace(split_[next_++], memory_, pulse_);
  }

  /// The name of the open file, if there is one.
  [[nodiscard]] std::string_view file() const { return cursor_ ? cursor_->name() : std::string_view(); }
  [[nodiscard]] virtual std::uint64_t offset(std::size_t /*item*/) const { return cursor_ ? cursor_->offset() : 0; }
  /// For people.
  [[nodiscard]] virtual std::string place(std::size_t item) {
    return cursor_ ? cursor_->name() + " at byte " + std::to_string(offset(item)) : "";
  }
  /// The item as text, if it can be told.
  [[nodiscard]] virtual std::string text(std::size_t /*item*/) { return {}; }

  /// About how much of the split lies before that offset in the open file, from 0 to 1.
  [[nodiscard]] double share_before(std::uint64_t offset) const {
    double done = 0;
    double all = 0;
    for (std::size_t i = 0; i < split_.size(); ++i) {
      const auto length = static_cast<double>(split_[i].length() + 1);
      done += i >= next_ ? 0 : i + 1 == next_ && cursor_ ? length * cursor_->share_before(offset) : length;
      all += length;
    }
    return split_.empty() ? 0 : done / all;
  }

  /// The stored size of the segments that are done.
  [[nodiscard]] std::uint64_t bytes_read() const { return bytes_read_; }

 protected:
  /// Lets the fast paths count on these padded bytes until the next batch.
  static void show_as_input(std::string_view bytes) {
    current_input = {reinterpret_cast<std::uintptr_t>(bytes.data()), bytes.size()};
  }

  std::optional<FileCursor> cursor_;

 private:
  const Split& split_;
  TaskMemory& memory_;
  Pulse& pulse_;
  std::size_t next_ = 0;
  std::uint64_t bytes_read_ = 0;
};

}  // namespace mr::detail
