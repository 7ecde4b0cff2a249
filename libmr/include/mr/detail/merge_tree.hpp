#pragma once

#include <mr/detail/byte_sink.hpp>
#include <mr/detail/null_keys.hpp>
#include <mr/detail/record.hpp>
#include <mr/detail/split_files.hpp>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace mr::detail {

/// A map-side join without its types. The values of an inner join's sources follow each other; in an outer join each
/// is an optional.
struct MergeTree {  // NOLINT(misc-no-recursion): it is a tree
  enum class Kind { files, inner, outer, overriding };

  Kind kind = Kind::files;
  NullTest holds_null = nullptr;
  std::vector<MergeTree> sources{};

  FileList files{};
  /// Appends the next pair of a task's files as a record. Returns its key, or nothing at the end.
  using EncodeNext = std::function<std::optional<std::string_view>(ByteSink&)>;
  std::function<EncodeNext(SplitFiles&)> open{};
  /// The partition of an encoded key, among so many.
  std::function<std::int64_t(std::string_view, std::uint32_t)> partition_of{};
};

/// The line's next tab-separated field, or all that is left if it is to be the last. Throws Error if there is none.
std::string_view take_field(std::optional<std::string_view>& line, bool last);

}  // namespace mr::detail
