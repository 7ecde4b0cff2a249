#include "formats/hadoop/sequence_reader.hpp"

#include "formats/hadoop/writables.hpp"

namespace mr::detail {
namespace {

[[noreturn]] void fail_sequence() { throw Error("a length or a sync is wrong: the SequenceFile is damaged."); }

std::string_view take_front(std::string_view& bytes, std::int64_t size) {
  if (size < 0 || size > std::ssize(bytes)) fail_sequence();
  const std::string_view front = bytes.substr(0, static_cast<std::size_t>(size));
  bytes.remove_prefix(front.size());
  return front;
}

class TextPairs final : public BatchSource<TextPair> {
 public:
  TextPairs(SequenceReader& reader, WritableAs form) : reader_(reader), form_(form) {}

  std::span<const TextPair> next_batch() override {
    const std::span<const WritablePair> pairs = reader_.next_batch();
    text_.clear();
    ends_.assign(1, 0);
    for (const WritablePair& pair : pairs) {
      add(reader_.header().layout.classes.key, pair.key);
      add(reader_.header().layout.classes.value, pair.value);
    }
    const auto item = [this](std::size_t i) { return text_.text().substr(ends_[i], ends_[i + 1] - ends_[i]); };
    pairs_.clear();
    for (std::size_t i = 0; i < pairs.size(); ++i) pairs_.emplace_back(item(2 * i), item(2 * i + 1));
    return pairs_;
  }

 private:
  void add(Writable type, const WritableValue& value) {
    if (form_ == WritableAs::text) {
      print_writable(text_, type, value);
    } else if (type == Writable::bytes) {
      text_.append(std::get<std::string_view>(value));
    } else {
      stored_.clear();
      append_writable(stored_, type, value);
      text_.append(stored_);
    }
    ends_.push_back(text_.text().size());
  }

  SequenceReader& reader_;
  WritableAs form_;
  TextBuffer text_;
  std::string stored_;
  std::vector<std::size_t> ends_;
  std::vector<TextPair> pairs_;
};

}  // namespace

std::unique_ptr<BatchSource<TextPair>> as_text_pairs(SequenceReader& reader, WritableAs form) {
  return std::make_unique<TextPairs>(reader, form);
}

bool SequenceReader::open_next() {
  FileCursor* const file = next_segment();
  if (file == nullptr) return false;
  header_ = SequenceHeader::read(*file);
  if (wanted_) check_classes(header_.layout.classes, *wanted_);
  sync_ = header_.sync();
  codec_ = make_decompressor(header_.layout.compression);
  if (file->start() != 0) file->seek(std::max(file->start(), file->offset()));
  is_open_ = file->start() == 0 || file->find(sync_, file->end());
  return true;
}

std::span<const WritablePair> SequenceReader::next_batch() {
  pairs_.clear();
  offsets_.clear();
  while (pairs_.empty() && (is_open_ || open_next())) {
    if (left_in_block_ != 0) {
      take_from_block();
    } else if (is_open_) {
      is_open_ = header_.has_blocks() ? read_block() : read_records();
    }
  }
  return pairs_;
}

void SequenceReader::seek(std::uint64_t offset, std::size_t bytes) {
  constexpr std::size_t kFewPairs = 16;
  cursor_->check_unchanged();
  cursor_->seek(offset);
  cursor_->expect(bytes);
  is_open_ = true;
  left_in_block_ = 0;
  batch_pairs_ = kFewPairs;
}

bool SequenceReader::pass_sync() {
  if (cursor_->peek_exactly(sync_.size()) != sync_) fail_sequence();
  if (cursor_->offset() >= cursor_->end()) return false;
  cursor_->skip(sync_.size());
  return true;
}

/// Only the first record of a batch may move the cursor's window.
bool SequenceReader::read_records() {
  if (cursor_->peek(4).starts_with(SequenceHeader::kSyncEscape)) return pass_sync();
  if (cursor_->peek(0).empty()) return false;
  std::string_view lengths = cursor_->peek_exactly(8);
  cursor_->peek_exactly(8 + std::size_t{static_cast<std::uint32_t>(take_int32(lengths))});
  std::string_view rest = cursor_->peek(0);
  show_as_input(rest);
  const WritableClasses classes = header_.layout.classes;
  std::string& values = buffers_.back();
  values.clear();
  std::array<std::size_t, kBatchPairs + 1> value_starts;
  value_starts[0] = 0;
  while (pairs_.size() < batch_pairs_ && rest.size() >= 8 && values.size() < (256 << 10)) {
    std::string_view record = rest;
    const std::int32_t size = take_int32(record);
    const std::int32_t key_size = take_int32(record);
    if (size < 0 || size > std::ssize(record)) break;
    rest = record.substr(static_cast<std::size_t>(size));
    record = record.substr(0, static_cast<std::size_t>(size));
    const WritableValue key = read_writable(classes.key, take_front(record, key_size));
    if (codec_) decompress(record, values);
    pairs_.push_back({key, codec_ ? WritableValue() : read_writable(classes.value, record)});
    value_starts[pairs_.size()] = values.size();
    offsets_.push_back(cursor_->offset());
    cursor_->skip(8 + static_cast<std::size_t>(size));
  }
  if (pairs_.empty()) fail_sequence();
  for (std::size_t i = 0; codec_ && i < pairs_.size(); ++i)
    pairs_[i].value = read_writable(
        classes.value, std::string_view(values).substr(value_starts[i], value_starts[i + 1] - value_starts[i]));
  return true;
}

bool SequenceReader::read_block() {
  block_offset_ = cursor_->offset();
  if (cursor_->peek(1).empty() || !pass_sync()) return false;
  if (cursor_->peek(1).empty() || cursor_->peek(sync_.size()).starts_with(sync_)) return true;
  left_in_block_ = read_vint_size(*cursor_);
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    buffers_[i].clear();
    decompress(read_sized(*cursor_), buffers_[i]);
    const std::size_t size = buffers_[i].size();
    unread_[i] = {buffers_[i].append(kPadding, '\0').data(), size};
  }
  if (left_in_block_ > unread_[0].size() || (left_in_block_ == 0 && !unread_[0].empty())) fail_sequence();
  return true;
}

void SequenceReader::take_from_block() {
  auto& [key_sizes, keys, value_sizes, values] = unread_;
  show_as_input(keys);
  const WritableClasses classes = header_.layout.classes;
  for (; left_in_block_ != 0 && pairs_.size() < batch_pairs_; --left_in_block_) {
    pairs_.push_back({read_writable(classes.key, take_front(keys, take_vint(key_sizes))),
                      read_writable(classes.value, take_front(values, take_vint(value_sizes)))});
  }
  offsets_.resize(pairs_.size(), block_offset_);
  if (left_in_block_ == 0 && !std::ranges::all_of(unread_, &std::string_view::empty)) fail_sequence();
}

void SequenceReader::decompress(std::string_view stored, std::string& plain) {
  decompress_all(*codec_, stored, plain, cursor_->size_limit());
  if (plain.size() > 4 << 20) cursor_->memory().admit_record(plain.size());
}

void SequenceReader::print(ByteSink& out, const WritablePair& pair) const {
  print_pair(out, header_.layout.classes, pair);
}

std::string SequenceReader::text(std::size_t item) {
  TextBuffer text;
  print(text, pairs_.at(item));
  return std::string(text.text());
}

}  // namespace mr::detail
