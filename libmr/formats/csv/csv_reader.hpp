#pragma once

#include "formats/csv/csv_layout.hpp"
#include "formats/csv/csv_splitter.hpp"
#include "formats/piece_reader.hpp"

namespace mr::detail {

class CsvReader final : public PieceReader, public CsvSource {
 public:
  /// Rows that are none are counted in `files`.
  CsvReader(const Split& split, TaskMemory& memory, Pulse& pulse, CsvSchema schema, SplitFiles& files);

  bool next_piece() override;
  std::span<const std::string_view> split() override;
  void fail(std::size_t field) override;

  [[nodiscard]] std::string text(std::size_t row) override;

 private:
  void go_to_first_row(FileCursor& cursor) override;
  void take_long_row(std::string_view text);
  [[nodiscard]] CsvCell cell_of(std::size_t field) const;
  [[nodiscard]] std::string_view text_of(std::size_t field);
  [[nodiscard]] bool is_spacing(std::string_view row) const;
  void check_line_breaks(std::string_view row) const;
  [[nodiscard]] std::string malformed_row(std::string_view row) const;
  [[noreturn]] void fail_row(std::string_view row) const;
  [[nodiscard]] std::string first_rows_hint() const;

  CsvSchema schema_;
  SplitFiles& files_;
  CsvLayout layout_{{schema_.options, ','}};
  CsvSplitter splitter_{layout_.dialect};
  bool is_plain_ = false;        ///< The file's columns are just the row's fields.
  std::uint64_t doubt_end_ = 0;  ///< The layout's, in the file.
  std::vector<std::string_view> fields_;
  bool row_goes_on_ = false;
  std::size_t row_start_ = 0;  ///< Of the last that was split.
};

}  // namespace mr::detail
