/// How a row becomes a line of tab-separated text, or of CSV.
#pragma once

#include <mr/detail/output_file.hpp>
#include <mr/detail/text_format.hpp>

namespace mr::detail {

template <class T>
constexpr std::size_t column_count() {
  if constexpr (Optional<T>) {
    return column_count<typename T::value_type>();
  } else if constexpr (Printed<T>) {
    return column_count<TextForm<T>>();
  } else if constexpr (Product<T>) {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return (std::size_t{0} + ... + column_count<Field<T, I>>());
    }
    (FieldIndexes<T>{});
  } else {
    return 1;
  }
}

/// True if all that is printed of a T is one text.
template <class T>
constexpr bool is_one_text() {
  if constexpr (Optional<T>) {
    return is_one_text<typename T::value_type>();
  } else if constexpr (Printed<T>) {
    return is_one_text<TextForm<T>>();
  } else if constexpr (Product<T> && !std::is_empty_v<T>) {
    return kFieldCount<T> == 1 && is_one_text<Field<T, 0>>();
  } else {
    return Text<T> || std::same_as<T, char>;
  }
}

template <class T>
constexpr bool is_key_and_text() {
  if constexpr (Product<T> && !std::is_empty_v<T>) {
    return kFieldCount<T> == 2 && column_count<T>() == 2 && is_one_text<Field<T, kFieldCount<T> - 1>>();
  } else {
    return false;
  }
}

class TextRowWriter {
 public:
  explicit TextRowWriter(bool is_verbatim) : fields_{is_verbatim ? "" : "\n\r\t"}, rest_{is_verbatim ? "" : "\n\r"} {}

  template <class T>
  [[gnu::always_inline]] void operator()(ByteSink& out, const T& row) const {
    if constexpr (is_one_text<T>()) {
      format(out, row);
    } else if constexpr (is_key_and_text<T>()) {
      // Readers of pairs take all that follows the first tab as the value.
      format(out, std::get<0>(tie_fields(row)), '\t', fields_);
      out.put('\t');
      format(out, std::get<1>(tie_fields(row)), '\t', rest_);
    } else {
      format(out, row, '\t', fields_);
    }
  }

 private:
  CheckedFields fields_;
  CheckedFields rest_;
};

struct CsvHeader {
  const std::vector<std::string>& names;
};

class CsvRowWriter {
 public:
  /// Throws UsageError if the delimiter could be part of a number, or is a quote or a line end.
  CsvRowWriter(OutputPart& part, char delimiter, bool is_verbatim);

  template <class T>
  void operator()(ByteSink& out, const T& row) {
    cells_ = 0;
    has_value_ = false;
    write(out, row);
    // An empty line would be taken for no row.
    if (!has_value_ && cells_ <= 1) out.append(is_one_text<T>() ? "\\N" : "\"\"");
  }

 private:
  template <class T>
  void write(ByteSink& out, const T& value) {
    if constexpr (std::same_as<T, CsvHeader>) {
      for (const std::string& name : value.names) write(out, name);
    } else if constexpr (Product<T>) {
      std::apply([&](const auto&... fields) { (this->write(out, fields), ...); }, tie_fields(value));
    } else if constexpr (Optional<T>) {
      if (value) return write(out, *value);
      for (std::size_t i = 0; i < column_count<T>(); ++i) start_cell(out);
    } else if constexpr (Printed<T>) {
      write(out, Codec<T>::print(value));
    } else if constexpr (Text<T>) {
      write_text(out, value);
    } else if constexpr (Number<T> && !std::same_as<T, char>) {
      start_cell(out);
      format(out, value);
      has_value_ = true;
    } else {
      TextBuffer text;
      format(text, value);
      write_text(out, text.text());
    }
  }

  void start_cell(ByteSink& out) {
    if (cells_++ != 0) out.put(delimiter_);
  }
  void write_text(ByteSink& out, std::string_view text);
  [[nodiscard]] bool needs_quotes(std::string_view text) const;

  OutputPart* part_;
  char delimiter_;
  bool is_verbatim_;
  std::array<bool, 256> is_special_{};
  std::size_t cells_ = 0;
  bool has_value_ = false;
};

}  // namespace mr::detail
