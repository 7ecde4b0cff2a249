#pragma once

#include <mr/detail/csv.hpp>

#include <forward_list>

#include "formats/csv/csv_dialect.hpp"

namespace mr::detail {

/// A quoted cell has to end within this. That is how a task can tell whether its split begins inside of one.
inline constexpr std::size_t kLongestQuotedCell = 16 << 20;

/// `text` is what follows the quote, as far as it is known.
[[noreturn]] void fail_unclosed_quote(std::string_view text = {}, std::size_t limit = kLongestQuotedCell);

/// The settings that may explain a row whose quotes make no sense.
std::string quoting_hint(std::string_view row);

struct CsvCell {
  std::string_view text;
  bool is_literal = false;  ///< It was quoted or escaped, so it is no null word.
};

/// Cuts rows into cells. A quote opens a cell only at its start, and blanks around a cell are dropped.
class CsvSplitter {
 public:
  explicit CsvSplitter(const CsvDialect& dialect) : dialect_(dialect), mask_(dialect.escapes) {}

  /// Points the piece at padded text that ends in a line end. Cells of the text before become invalid.
  void start(CsvPiece& piece, std::string_view text, std::size_t columns);

  /// Moves the piece past its next row, and keeps the first `most` of its cells. False if the row is not complete.
  [[nodiscard]] bool split(CsvPiece& piece, std::size_t most);

  /// Padded text that lasts as the cells do.
  std::string_view keep(std::string text);

  [[nodiscard]] bool has_escapes() const { return has_escapes_; }

  // Of the last row.
  [[nodiscard]] std::span<const CsvCell> cells() const { return {cells_.data(), std::min(count, cells_.size())}; }
  std::size_t count = 0;
  std::size_t filled = 0;  ///< Up to the last that is not empty.
  std::size_t lines = 0;
  std::optional<std::size_t> malformed;  ///< A cell with text after its closing quote.
  std::size_t quoted_from = 0;           ///< Where its last quoted cell begins, also if the row is not complete.

 private:
  [[nodiscard]] bool is_blank(char c) const { return c <= ' ' && (c == ' ' || c == '\t') && c != dialect_.delimiter; }
  // Each takes the cell that begins at `from`, and leaves `mark` at what ends it. A cell without data has
  // no end in the piece.
  CsvCell take_bare(const char* text, std::size_t from, const std::uint32_t*& mark);
  CsvCell take_quoted(const char* text, std::size_t from, const std::uint32_t*& mark, std::size_t index);

  CsvDialect dialect_;
  EscapeMask mask_;
  bool has_escapes_ = false;
  std::vector<std::uint32_t> marks_;
  const std::uint32_t* marks_end_ = nullptr;
  std::vector<CsvCell> cells_;
  std::forward_list<std::string> kept_;
};

}  // namespace mr::detail
