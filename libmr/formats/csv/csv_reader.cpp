#include "formats/csv/csv_reader.hpp"

#include <fmt/core.h>
#include <mr/detail/text_format.hpp>

#include <algorithm>

#include "formats/csv/csv_boundary.hpp"
#include "formats/csv/csv_cells.hpp"

namespace mr::detail {
namespace {

std::string_view without_line_end(std::string_view row) { return row.substr(0, row.find_last_not_of("\r\n") + 1); }

}  // namespace

CsvReader::CsvReader(const Split& split, TaskMemory& memory, Pulse& pulse, CsvSchema schema, SplitFiles& files)
    : PieceReader(split, memory, pulse), schema_(std::move(schema)), files_(files), fields_(schema_.columns.size()) {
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
  splitter_ = CsvSplitter(layout_.dialect);
  is_plain_ = layout_.width == fields_.size() && std::ranges::is_sorted(layout_.columns, std::less_equal{}) &&
              are_cells_plain(schema_);
  const std::uint64_t data_start = cursor.offset() + layout_.data_start;
  doubt_end_ = cursor.offset() + layout_.doubt_end;
  if (cursor.start() != 0 && (layout_.data_start == 0 || cursor.start() >= data_start))
    return go_to_row_after(cursor, std::max(cursor.start(), data_start), data_start, layout_.dialect);
  if (cursor.start() == 0 && layout_.guessed_header)
    files_.findings.add_header({*layout_.guessed_header, cursor.name()});
  char previous = 0;
  lines_before_piece_ = count_lines({head.data(), layout_.data_start}, previous);
  files_.header_rows += cursor.start() == 0 ? layout_.header_rows : 0;
  cursor.skip(layout_.data_start);
}

bool CsvReader::next_piece() {
  const std::string_view text = PieceReader::next_piece(piece.size, piece.lines);
  splitter_.start(piece, text, fields_.size());
  if (std::exchange(row_goes_on_, false)) take_long_row(text);
  piece.may_be_plain = is_plain_ && !splitter_.has_escapes();
  return !text.empty();
}

/// Makes the piece just its first row, however many lines that has.
void CsvReader::take_long_row(std::string_view text) {
  files_.row = piece.row_offsets[0] = 0;
  const std::string first_line(text.substr(0, std::min(text.find('\n'), kPieceBytes)));
  while (!splitter_.split(piece, 0)) {
    try {
      text = text.size() - splitter_.quoted_from > kLongestQuotedCell ? std::string_view() : extend_piece();
    } catch (const RecordTooLong&) {
      fail_unclosed_quote(first_line, cursor_->memory().limits().max_record);
    }
    if (text.empty()) fail_unclosed_quote(first_line);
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
  const std::string_view row(piece.text + row_start_, piece.at - row_start_);
  if (splitter_.filled == 0 && is_spacing(row)) {
    files_.skip_empty();
    return {};
  }
  if (splitter_.lines > 1) [[unlikely]]
    check_line_breaks(row);
  if (!layout_.allows_width(splitter_.count, splitter_.filled) || splitter_.malformed) fail_row(row);
  for (std::size_t field = 0; field < fields_.size(); ++field) {
    const std::string_view text = cell_of(field).text;
    // Word by word, as it was just stored: one wider load would have to wait for those stores.
    fields_[field] = {text.data(), text.size()};
    if (!is_plain_cell(schema_, field, text)) fields_[field] = text_of(field);
  }
  return fields_;
}

CsvCell CsvReader::cell_of(std::size_t field) const {
  const std::size_t column = layout_.columns[field];
  return column < splitter_.count ? splitter_.cells()[column] : CsvCell{{piece.text, piece.text}};
}

std::string_view CsvReader::text_of(std::size_t field) {
  std::string respelled;
  const std::string_view text = parser_text(schema_, field, cell_of(field), respelled);
  return text.data() == respelled.data() ? splitter_.keep(std::move(respelled)) : text;
}

/// Spreadsheets space a table with rows of empty cells. Such a row is data if a cell is in quotes, or if it is how a
/// row of nulls is written.
bool CsvReader::is_spacing(std::string_view row) const {
  if (splitter_.malformed) return false;
  return splitter_.count < layout_.width ||
         (row.find('"') == std::string_view::npos &&
          (splitter_.count == 1 || !std::ranges::all_of(schema_.columns, &CsvColumn::is_optional)));
}

/// A stray quote takes in the rows up to the next one, and those must be neither read nor skipped as one.
void CsvReader::check_line_breaks(std::string_view row) const {
  if (splitter_.malformed) throw Error(malformed_row(row));
  if (!layout_.dialect.may_have_stray_quotes || !may_be_several_rows(row, layout_, schema_)) return;
  throw Error(fmt::format(
      "the quotes in {} may be plain text in several rows, or enclose one field.\nIf they are text, pass -D "
      "csv.quotes=false; if they enclose fields, -D csv.quotes=true.",
      detail::in_quotes(row)));
}

std::string CsvReader::malformed_row(std::string_view row) const {
  return fmt::format("column {} of the row {} has text after its closing quote.{}", *splitter_.malformed + 1,
                     detail::in_quotes(without_line_end(row)), quoting_hint(row));
}

void CsvReader::fail(std::size_t field) {
  if (splitter_.filled == 0) return files_.skip_empty();
  const CsvCell cell = cell_of(field);
  throw BadRecord(fmt::format("column {} holds {}, which is not {}.{}{}", layout_.columns[field] + 1,
                              detail::in_quotes(cell.text), schema_.columns[field].expected(),
                              remedy_for(schema_, field, cell), first_rows_hint()));
}

void CsvReader::fail_row(std::string_view row) const {
  if (splitter_.malformed) throw BadRecord(malformed_row(row));
  std::string hint;
  if (splitter_.lines > 1 || (layout_.dialect.may_have_stray_quotes && row.find('"') != std::string_view::npos)) {
    hint = quoting_hint(row);
  } else if (row.find('\\') != std::string_view::npos && layout_.dialect.escapes == Escapes::none) {
    hint = "\nIf a backslash escapes the next character, pass -D csv.escapes=all";
  } else if (splitter_.count < layout_.least_width) {
    hint = "\nIf rows leave out their last cells when those are empty, pass -D csv.short_rows=true";
  }
  const std::string message = fmt::format(
      "the row {} has {} field{} between {:?}, not {}.{}{}", detail::in_quotes(without_line_end(row)), splitter_.count,
      splitter_.count == 1 ? "" : "s", layout_.dialect.delimiter, layout_.width, first_rows_hint(), hint);
  if (splitter_.lines > 1) throw Error(message);
  throw BadRecord(message);
}

std::string CsvReader::first_rows_hint() const {
  return cursor_->offset() + row_start_ < doubt_end_ ? header_hint(schema_) : "";
}

std::string CsvReader::text(std::size_t row) {
  const std::string_view rest = from_row(row);
  CsvSplitter splitter(layout_.dialect);
  CsvPiece one;
  splitter.start(one, rest, 1);
  return std::string(without_line_end(rest.substr(0, splitter.split(one, 0) ? one.at : rest.size())));
}

}  // namespace mr::detail
