#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mr {

/// Hadoop's KeyFieldBasedComparator and KeyFieldBasedPartitioner, for keys that are text.
class KeyFields {
 public:
  /// `options` are as "-k2,2nr -k1.3". Throws UsageError if they are malformed.
  explicit KeyFields(std::string_view options, char separator = '\t');

  /// Bytes that sort as the key does, and are equal for keys that tie. They are valid until the next call.
  std::string_view sort_key(std::string_view key);

  [[nodiscard]] std::uint32_t partition(std::string_view key, std::uint32_t partitions) const;

 private:
  /// Fields and characters count from 1, and 0 is an end that was not given.
  struct Range {
    std::size_t first_field = 1;
    std::size_t first_character = 1;
    std::size_t last_field = 0;
    std::size_t last_character = 0;
    bool is_numeric = false;
    bool is_reversed = false;
  };

  /// Nothing if the range starts past the key's end.
  [[nodiscard]] std::optional<std::string_view> select(std::string_view key, const Range& range) const;

  std::vector<Range> ranges_;
  bool has_options_;
  char separator_;
  std::string sort_key_;
};

}  // namespace mr
