/// A MapFile is a directory with the SequenceFiles `data`, in key order, and `index`, which has the offsets of some
/// keys.
#pragma once

#include <array>

#include "formats/hadoop/writables.hpp"

namespace mr::detail {

/// A key with its own bytes.
struct IndexEntry {
  std::string key;
  std::uint64_t offset = 0;
};

/// If all keys of a part are where one of these puts them, its index says so: its metadata maps the name to "3/7".
inline constexpr std::array<std::pair<const char*, std::uint32_t (*)(Writable, const WritableValue&, std::uint32_t)>, 2>
    kPartitioners{{{"libmr.hash", default_partition}, {"libmr.hadoop-hash", hadoop_partition}}};

inline WritableValue as_stored(Writable type, const WritableValue& key) {
  return type == Writable::float32 ? to_writable(from_writable<float>(key)) : key;
}

}  // namespace mr::detail
