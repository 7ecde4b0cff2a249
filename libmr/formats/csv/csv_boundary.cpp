// Whether a byte is within quotes depends on all that comes before it. So reading starts a little earlier, in every
// state at once. Nearly any quoted cell brings those states together, and a stretch without quotes ends the one within
// them. If they are still apart at the segment's start, reading starts earlier again.
#include "formats/csv/csv_boundary.hpp"

#include <bit>

#include "formats/csv/csv_splitter.hpp"

namespace mr::detail {
namespace {

/// The states that CsvSplitter may be in.
class QuoteStates {
 public:
  static constexpr unsigned kCellStart = 1;
  static constexpr unsigned kBare = 2;
  static constexpr unsigned kQuoted = 4;
  static constexpr unsigned kAfterQuote = 8;
  static constexpr unsigned kAny = 15;

  QuoteStates(unsigned states, const CsvDialect& dialect)
      : states_(dialect.has_quotes ? states : kBare), delimiter_(dialect.delimiter), has_quotes_(dialect.has_quotes) {}

  [[nodiscard]] bool is_certain() const { return std::has_single_bit(states_); }
  [[nodiscard]] bool is_quoted() const { return states_ == kQuoted; }

  void read(std::string_view text) {
    while (has_quotes_ && !text.empty()) {
      const std::string_view plain = text.substr(0, text.find('"'));
      read_plain(plain);
      if (plain.size() == text.size()) return;
      read_quote();
      text.remove_prefix(plain.size() + 1);
    }
  }

 private:
  /// Outside of quotes, only the last byte that is not blank matters.
  void read_plain(std::string_view text) {
    if (text.empty()) return;
    const std::size_t last = text.find_last_not_of(delimiter_ == '\t' ? " " : delimiter_ == ' ' ? "\t" : " \t");
    unsigned outside = (states_ & kCellStart) | ((states_ & (kBare | kAfterQuote)) != 0 ? kBare : 0);
    if (outside != 0 && last != std::string_view::npos)
      outside = text[last] == delimiter_ || text[last] == '\n' || text[last] == '\r' ? kCellStart : kBare;
    states_ = outside | (states_ & kQuoted);
    lengthen_cell(text.size());
  }

  void read_quote() {
    quoted_size_ = std::exchange(closed_size_, quoted_size_);
    if ((states_ & kCellStart) != 0) quoted_size_ = 0;
    states_ = (states_ & kBare) | ((states_ & (kCellStart | kAfterQuote)) != 0 ? kQuoted : 0) |
              ((states_ & kQuoted) != 0 ? kAfterQuote : 0);
    lengthen_cell(1);
  }

  void lengthen_cell(std::size_t size) {
    // The count takes in both quotes.
    if ((quoted_size_ += size) > kLongestQuotedCell + 2) states_ &= ~kQuoted;
    if ((closed_size_ += size) > kLongestQuotedCell + 2) states_ &= ~kAfterQuote;
    if (states_ == 0) fail_unclosed_quote();
  }

  unsigned states_;
  char delimiter_;
  bool has_quotes_;
  /// The least that the cell has so far, in kQuoted and in kAfterQuote.
  std::size_t quoted_size_ = 0;
  std::size_t closed_size_ = 0;
};

/// Whether the next byte is escaped is known only after one that is no backslash. False if there is none before `end`.
bool pass_backslashes(FileCursor& cursor, std::uint64_t end) {
  while (cursor.offset() < end && !cursor.peek(1).empty()) {
    const char byte = cursor.peek(1).front();
    cursor.skip(1);
    if (byte != '\\') return true;
  }
  return false;
}

}  // namespace

void go_to_row_after(FileCursor& cursor, std::uint64_t start, std::uint64_t data_start, const CsvDialect& dialect) {
  constexpr std::uint64_t kBeyondAnyCell = kLongestQuotedCell + 1024;
  std::optional<QuoteStates> states;
  EscapeMask mask(dialect.escapes);
  // Going back in compressed content is dear.
  for (std::uint64_t back = cursor.file().is_plain() ? kBeyondAnyCell / 256 + 1 : kBeyondAnyCell;
       !states || !states->is_certain(); back *= 16) {
    const bool is_at_first_row = back >= start - data_start;
    cursor.seek(is_at_first_row ? data_start : start - back);
    states.reset();
    if (!is_at_first_row && !pass_backslashes(cursor, start)) continue;
    states.emplace(is_at_first_row ? QuoteStates::kCellStart : QuoteStates::kAny, dialect);
    mask = EscapeMask(dialect.escapes);
    for (std::string_view text;
         cursor.offset() < start && !(text = cursor.peek(1).substr(0, start - cursor.offset())).empty();
         cursor.skip(text.size()))
      states->read(mask.apply(text));
    if (cursor.offset() < start) return;
  }
  for (std::string_view text; !(text = cursor.peek(1)).empty();) {
    const std::string_view line = mask.apply(text.substr(0, std::min(text.find_first_of("\r\n"), text.size() - 1) + 1));
    const char last = line.back();
    states->read(line);
    cursor.skip(line.size());
    if ((last != '\n' && last != '\r') || states->is_quoted()) continue;
    if (last == '\r' && cursor.peek(1).starts_with('\n')) cursor.skip(1);
    return;
  }
}

}  // namespace mr::detail
