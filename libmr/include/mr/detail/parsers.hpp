/// The typed ends of the readers. A parser's `next_batch()` gives some rows, and none at the end.
#pragma once

#include <mr/detail/encoding.hpp>
#include <mr/detail/operator.hpp>
#include <mr/detail/parse.hpp>
#include <mr/detail/split_files.hpp>
#include <mr/detail/task.hpp>
#include <mr/detail/type_name.hpp>
#include <mr/error.hpp>

namespace mr::detail {

/// Makes a row of each item. `convert(item)` returns it, or nothing for an item that holds none.
template <class T, class Item, class Convert>
class Converter {
 public:
  Converter(SplitFiles& files, BatchSource<Item>& source, Convert convert)
      : files_(files), source_(source), convert_(std::move(convert)) {}

  /// A batch ends at an item without a row, so that rows keep the numbers of their items.
  std::span<const T> next_batch() {
    rows_.clear();
    while (rows_.empty()) {
      if (next_ == items_.size()) {
        next_ = files_.first_row = files_.row = 0;
        if ((items_ = source_.next_batch()).empty()) break;
      }
      files_.first_row = next_;
      try {
        while (next_ != items_.size() && add(items_[next_++])) {
        }
      } catch (const BadRecord&) {
        files_.row = rows_.size();
        files_.reject();
      } catch (...) {
        files_.row = rows_.size();
        throw;
      }
    }
    return rows_;
  }

 private:
  bool add(const Item& item) {
    std::optional<T> row = convert_(item);
    const bool is_row = row.has_value();
    is_row ? rows_.push_back(*std::move(row)) : files_.skip_empty();
    return is_row;
  }

  SplitFiles& files_;
  BatchSource<Item>& source_;
  Convert convert_;
  std::span<const Item> items_;
  std::size_t next_ = 0;
  std::vector<T> rows_;
};

template <class T, class Item, class Convert>
auto converter(SplitFiles& files, BatchSource<Item>& source, Convert convert) {
  return Converter<T, Item, Convert>(files, source, std::move(convert));
}

template <class T>
T parse_field(std::string_view text) {
  T value{};
  if (!parse_into<true>(text, value)) fail_to_parse(text, expectation<T>());
  return value;
}

template <class K, class V>
auto parse_key_values(SplitFiles& files, char separator) {
  return converter<std::pair<K, V>>(files, files.lines(), [separator](std::string_view line) {
    const std::size_t cut = std::min(line.find(separator), line.size());
    const std::string_view value = line.substr(std::min(cut + 1, line.size()));
    return line.empty() ? std::nullopt
                        : std::optional(std::pair{parse_field<K>(line.substr(0, cut)), parse_field<V>(value)});
  });
}

template <class K, class V>
auto parse_sequence(SplitFiles& files) {
  return converter<std::pair<K, V>>(
      files, files.sequence({writable_of<K>(), writable_of<V>()}), [](const WritablePair& pair) {
        return std::optional(std::pair{from_writable<K>(pair.key), from_writable<V>(pair.value)});
      });
}

template <class T>
auto parse_records(SplitFiles& files) {
  require_encodable<T>();
  return converter<T>(files, files.records(type_name<T, Role::value>()), [](std::string_view bytes) {
    DecodedText unused;  // Only keys need it.
    return std::optional<T>(Decoder<Role::value, Trust::none>(bytes, unused).template read<T>());
  });
}

/// Pushes one row, and rejects it if a step says that it is bad.
template <class T>
void push_or_reject(const Outlet<T>& outlet, const T& row, SplitFiles& files) {
  try {
    outlet(row);
  } catch (const BadRecord&) {
    files.reject();
  }
}

template <class T, class Parser>
void push_all(Parser& parser, SplitFiles& files, Task& task, Consumers consumers) {
  const Outlet<T> outlet(std::move(consumers));
  for (std::span<const T> rows; outlet.wants_rows() && !(rows = parser.next_batch()).empty(); task.settle()) {
    if (files.skips_bad_records()) {
      for (task.row = 0; task.row < rows.size(); ++task.row) push_or_reject(outlet, rows[task.row], files);
    } else {
      outlet.push(rows, task.row);
    }
    task.count(Builtin::MAP_INPUT_RECORDS, rows.size());
  }
}

}  // namespace mr::detail
