#pragma once

#include <mr/input.hpp>

namespace mr::detail {

/// How a file marks off its cells.
struct CsvDialect {
  CsvDialect(const CsvOptions& options, char cell_delimiter)
      : delimiter(cell_delimiter),
        escapes(options.escapes.value_or(Escapes::none)),
        has_quotes(options.quotes.value_or(escapes != Escapes::all)),
        may_have_stray_quotes(has_quotes && !options.quotes && escapes == Escapes::none && delimiter != ',' &&
                              delimiter != ';') {}

  [[nodiscard]] CsvDialect without_quotes() const {
    CsvDialect plain = *this;
    plain.has_quotes = plain.may_have_stray_quotes = false;
    return plain;
  }

  char delimiter;
  Escapes escapes;
  bool has_quotes;
  /// Files with tabs or pipes are as often written without any quoting, and nobody has said which this is.
  bool may_have_stray_quotes;
};

/// Hides the quotes, delimiters and line ends that a backslash has made plain text, from code that looks for those.
class EscapeMask {
 public:
  explicit EscapeMask(Escapes escapes) : escapes_(escapes) {}

  /// The text, or a padded copy of it that lasts until the next call. It goes on from the text before.
  std::string_view apply(std::string_view text);

 private:
  Escapes escapes_;
  bool follows_backslash_ = false;
  std::string copy_;
};

/// What a cell stands for, without its doubled quotes and its escapes.
std::string unescaped(std::string_view cell, bool is_quoted, Escapes escapes);

}  // namespace mr::detail
