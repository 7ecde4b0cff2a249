#pragma once

#include <mr/input.hpp>

#include "formats/byte_reader.hpp"
#include "formats/split.hpp"
#include "memory/task_memory.hpp"

namespace mr::detail {

/// A window on a file's content, decompressed and in UTF-8, on which every reader is built. What it shows is followed
/// by a zero, and padded.
class FileCursor final : public FileSlice {
 public:
  FileCursor(Segment segment, TaskMemory& memory, Pulse& pulse);
  ~FileCursor() override { close_layers(); }

  [[nodiscard]] const std::string& name() const override { return segment_.file.name; }
  [[nodiscard]] std::uint64_t start() const override { return segment_.start; }
  [[nodiscard]] std::uint64_t end() const override { return segment_.end; }
  [[nodiscard]] std::uint64_t offset() const override { return offset_; }

  std::string_view peek(std::size_t size) override {
    if (unread_.size() < size) fill(size);
    return unread_;
  }
  void skip(std::size_t size) override {
    size = std::min(size, unread_.size());
    unread_.remove_prefix(size);
    offset_ += size;
  }
  /// In compressed content, that reads all that lies before.
  void seek(std::uint64_t offset) override;

  /// Lets the next read from the file be short, if little more than this is going to be looked at.
  void expect(std::size_t bytes) { expected_ = bytes; }
  void check_unchanged() const { stored_.check_unchanged(); }

  /// Just `size` bytes. Throws Error, without reading on, if the file cannot have that many left.
  std::string_view peek_exactly(std::size_t size);
  /// Moves to the next occurrence that begins before `limit`. False if there is none.
  bool find(std::string_view pattern, std::uint64_t limit);
  /// For a last line without one. All of the file's rest is in view.
  void append_line_end();

  /// The most that can be in view, or that a compressed block may hold.
  [[nodiscard]] std::size_t size_limit() const;
  /// False if a large record has made its buffer grow, or if it reads ahead.
  [[nodiscard]] bool holds_little() const;
  [[nodiscard]] TaskMemory& memory() const { return memory_; }
  [[nodiscard]] const InputFile& file() const { return segment_.file; }
  /// About how much of the segment lies before that offset in the content, from 0 to 1.
  [[nodiscard]] double share_before(std::uint64_t offset) const;
  /// The segment's share of the stored size, once it has been read. Throws if the file has changed.
  [[nodiscard]] std::uint64_t finish() const;

 private:
  void follow_content();
  void admit_window();
  void open_layers();
  void close_layers();
  void fill(std::size_t wanted);

  Segment segment_;
  TaskMemory& memory_;
  StoredBytes stored_;
  std::atomic<std::size_t> window_ = 0;              ///< The decompressor's.
  std::vector<std::unique_ptr<ByteReader>> layers_;  ///< Each reads the one before it.
  Buffer buffer_;
  std::string_view unread_;
  std::uint64_t offset_ = 0;
  std::optional<std::size_t> expected_;
  bool is_at_end_ = false;
};

}  // namespace mr::detail
