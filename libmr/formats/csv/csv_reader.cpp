#include "formats/csv/csv_reader.hpp"

#include <fmt/core.h>
#include <mr/detail/text_format.hpp>

#include <algorithm>

#include "formats/csv/csv_boundary.hpp"

namespace mr::detail {

CsvReader::CsvReader(const Split& split, TaskMemory& memory, Pulse& pulse, CsvSchema schema, SplitFiles& files)
    : PieceReader(split, memory, pulse),
      schema_(std::move(schema)),
      files_(files),
      respells_(schema_.options.decimal == ',' ||
                schema_.options.date_order.value_or(DateOrder::ymd) != DateOrder::ymd),
      fields_(schema_.columns.size()) {
  piece.row_offsets = row_offsets();
}

void CsvReader::go_to_first_row(FileCursor& cursor) {
  constexpr std::size_t kLongestHead = 4 << 20;
  std::optional<CsvLayout> layout;
  std::string head;
  for (std::size_t size = 4 << 10; !layout; size *= 4) {
    head = cursor.peek(size + 1).substr(0, size + 1);
    const bool is_all = head.size() <= size;
    // Its last byte may be half of a CRLF.
    const std::size_t lines = is_all ? head.size() + 1 : head.find_last_of("\r\n", size - 1) + 1;
    head.append(1, '\n').append(kPadding, '\0');
    layout = layout_of({head.data(), lines == 0 ? 0 : next_line(head.data(), lines - 1)},
                       is_all || size >= kLongestHead, schema_);
  }
  layout_ = *std::move(layout);
  piece.delimiter = layout_.delimiter;
  piece.may_be_plain =
      !respells_ && layout_.width == fields_.size() && std::ranges::is_sorted(layout_.columns, std::less_equal{});
  const std::uint64_t data_start = cursor.offset() + layout_.data_start;
  if (cursor.start() != 0 && (layout_.data_start == 0 || cursor.start() >= data_start))
    return go_to_row_after(cursor, std::max(cursor.start(), data_start), data_start, layout_.delimiter);
  char previous = 0;
  lines_before_piece_ = count_lines({head.data(), layout_.data_start}, previous);
  files_.header_rows += cursor.start() == 0 ? layout_.header_rows : 0;
  cursor.skip(layout_.data_start);
}

bool CsvReader::next_piece() {
  const std::string_view text = PieceReader::next_piece(piece.size, piece.lines);
  splitter_.start(piece, text, fields_.size());
  if (std::exchange(row_goes_on_, false)) take_long_row(text);
  return !text.empty();
}

/// Makes the piece just its first row, however many lines that has.
void CsvReader::take_long_row(std::string_view text) {
  files_.row = piece.row_offsets[0] = 0;
  while (!splitter_.split(piece, 0)) {
    if (text.size() > kLongestQuotedCell * layout_.padded_width + cursor_->memory().limits().large_record ||
        (text = extend_piece()).empty())
      fail_unclosed_quote();
    splitter_.start(piece, text, fields_.size());
  }
  splitter_.start(piece, text.substr(0, piece.at), fields_.size());
}

std::span<const std::string_view> CsvReader::split() {
  row_start_ = piece.at;
  if (!splitter_.split(piece, layout_.width)) {
    piece.size = piece.at;
    row_goes_on_ = true;
    return {};
  }
  // A row of empty cells is data only if one is in quotes.
  const std::string_view row(piece.text + row_start_, piece.at - row_start_);
  if (splitter_.filled == 0 && !splitter_.malformed &&
      (splitter_.count < layout_.width || row.find('"') == std::string_view::npos)) {
    files_.skip_empty();
    return {};
  }
  if (splitter_.count < layout_.width || splitter_.count > layout_.padded_width || splitter_.filled > layout_.width ||
      splitter_.malformed)
    fail_row(row);
  const std::span<const std::string_view> cells = splitter_.cells();
  if (piece.may_be_plain) return cells;
  for (std::size_t field = 0; field < fields_.size(); ++field) {
    fields_[field] = cells[layout_.columns[field]];
    if (!respells_) continue;
    if (std::optional<std::string> cell = respelled(fields_[field], schema_.columns[field].kind, schema_.options))
      fields_[field] = splitter_.keep(*std::move(cell));
  }
  return fields_;
}

void CsvReader::fail(std::size_t field) {
  if (splitter_.filled == 0) return files_.skip_empty();
  const CsvColumn& column = schema_.columns[field];
  const std::string_view cell = splitter_.cells()[layout_.columns[field]];
  const auto reads = [&](const CsvOptions& options) { return reads_with(options, column, cell); };
  const std::string hint = cell.empty()              ? "\nRead a column that may be empty as std::optional."
                           : reads({.decimal = ','}) ? "\nIf that is a decimal comma, pass -D csv.decimal=,"
                           : reads({.date_order = DateOrder::dmy}) || reads({.date_order = DateOrder::mdy})
                               ? "\nSay how dates are written with -D csv.date_order=dmy or mdy."
                               : first_row_hint();
  throw Error(fmt::format("column {} holds {}, which is not {}.{}", layout_.columns[field] + 1, detail::in_quotes(cell),
                          column.expected(), hint));
}

void CsvReader::fail_row(std::string_view row) {
  row = row.substr(0, row.find_last_not_of("\r\n") + 1);
  const std::string shown = detail::in_quotes(row);
  // A stray quote takes in the rows up to the next one, and those must not be skipped as one.
  files_.is_past_skipping = splitter_.malformed && row.find_first_of("\r\n") != std::string_view::npos;
  if (splitter_.malformed) {
    throw Error(
        fmt::format("column {} of the row {} has text after its closing quote.\nDouble the quotes inside a field, or "
                    "set -D csv.delimiter.",
                    *splitter_.malformed + 1, shown));
  }
  throw Error(fmt::format("the row {} has {} field{} between {:?}, not {}.{}", shown, splitter_.count,
                          splitter_.count == 1 ? "" : "s", layout_.delimiter, layout_.width, first_row_hint()));
}

std::string CsvReader::first_row_hint() const {
  if (cursor_->start() != 0 || lines_before_piece_ != 0 || row_start_ != 0) return "";
  return "\nIf it is a header, pass -D csv.header=true; if it is a title, -D csv.skip=ROWS. -D csv.delimiter names "
         "another delimiter.";
}

std::string CsvReader::text(std::size_t row) {
  const std::string_view rest = from_row(row);
  CsvSplitter splitter;
  CsvPiece one{.delimiter = layout_.delimiter};
  splitter.start(one, rest, 1);
  const std::string_view whole = rest.substr(0, splitter.split(one, 0) ? one.at : rest.size());
  return std::string(whole.substr(0, whole.find_last_not_of("\r\n") + 1));
}

}  // namespace mr::detail
