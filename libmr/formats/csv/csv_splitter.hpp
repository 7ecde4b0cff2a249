#pragma once

#include <mr/detail/csv.hpp>

#include <forward_list>

namespace mr::detail {

/// A quoted cell has to end within this. That is how a task can tell whether its split begins inside of one.
inline constexpr std::size_t kLongestQuotedCell = 16 << 20;

[[noreturn]] void fail_unclosed_quote();

/// Cuts rows into cells. A quote opens a cell only at its start, and blanks around a cell are dropped.
class CsvSplitter {
 public:
  /// Points the piece at padded text that ends in a line end. Cells of the text before become invalid.
  void start(CsvPiece& piece, std::string_view text, std::size_t columns);

  /// Moves the piece past its next row, and keeps the first `most` of its cells. False if the row is not complete.
  [[nodiscard]] bool split(CsvPiece& piece, std::size_t most);

  /// Padded text that lasts as the cells do.
  std::string_view keep(std::string text);

  // Of the last row.
  [[nodiscard]] std::span<std::string_view> cells() { return {cells_.data(), std::min(count, cells_.size())}; }
  std::size_t count = 0;
  std::size_t filled = 0;                ///< Up to the last that is not empty.
  std::optional<std::size_t> malformed;  ///< A cell with text after its closing quote.

 private:
  std::vector<std::uint32_t> marks_;
  const std::uint32_t* marks_end_ = nullptr;
  std::vector<std::string_view> cells_;
  std::forward_list<std::string> kept_;
};

}  // namespace mr::detail
