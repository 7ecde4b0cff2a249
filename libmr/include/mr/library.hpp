/// Ready-made functions for map and flat_map, after those in Hadoop's library.
#pragma once

#include <mr/text.hpp>

#include <cstdint>
#include <memory>

namespace re2 {
class RE2;
}

namespace mr {

/// For map: swaps key and value.
inline constexpr auto inverse = [](const auto& key, const auto& value) { return std::pair{value, key}; };

/// For flat_map: (word, 1) for each of a line's words.
struct TokenCounter {
  using Emits = std::pair<std::string_view, std::int64_t>;

  [[gnu::always_inline]] void operator()(std::string_view line, auto& emit) const {
    for (const std::string_view word : words(line)) emit(word, 1);
  }
};

/// For flat_map: (text, 1) for each match in a line that does not overlap an earlier one.
class RegexMatches {
 public:
  using Emits = std::pair<std::string_view, std::int64_t>;

  /// `pattern` is in RE2's syntax. The text is that of `group`, and a match in which the group takes no part is
  /// left out. A byte that is no UTF-8 matches as the Latin-1 character does. Throws UsageError if the pattern is
  /// malformed or has no such group.
  explicit RegexMatches(const std::string& pattern, int group = 0);

  /// Threads that shared a compiled pattern would share its lock.
  void setup();

  void operator()(std::string_view line, auto& emit) const {
    for (Search search(line); const std::optional<std::string_view> text = next_match(search);) emit(*text, 1);
  }

 private:
  struct Search {
    explicit Search(std::string_view text);

    std::string_view line;
    std::string as_utf8;               ///< Unless the line is.
    std::vector<std::size_t> widened;  ///< Where that has two bytes for one of the line.
    std::size_t at = 0;
  };

  std::optional<std::string_view> next_match(Search& search) const;

  std::shared_ptr<const re2::RE2> regex_;
  int group_;
};

/// For map: makes a key and a value of a line's fields, or of those of a key and then its value.
class FieldSelection {
 public:
  using KeyAndValue = std::pair<std::string_view, std::string_view>;

  /// `spec` is as in Hadoop: "4,3,0-1:6,7-" lists the key's fields, then the value's, counted from 0. An open range
  /// goes last in the value. An absent field is empty, and without key fields the value becomes the key.
  /// Throws UsageError if the spec is malformed.
  explicit FieldSelection(std::string_view spec, std::string separator = "\t");

  /// The results are valid until the next call.
  KeyAndValue operator()(std::string_view line);
  KeyAndValue operator()(std::string_view key, std::string_view value);

 private:
  struct Selected {
    std::vector<std::size_t> fields;
    std::optional<std::size_t> all_from;
    std::string text;
  };

  static Selected parse_list(std::string_view list);
  void add_fields(std::string_view text);
  KeyAndValue select();
  std::string_view join(Selected& selected) const;

  std::string separator_;
  Selected key_;
  Selected value_;
  std::vector<std::string_view> fields_;
};

}  // namespace mr
