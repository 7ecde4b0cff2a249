#pragma once

#include <mr/counters.hpp>

#include <array>

namespace mr::detail {

struct BuiltinGroup {
  Builtin first;  ///< The group has the counters from this one to the next group's.
  std::string_view name;
  std::string_view display_name;
};

inline constexpr std::array<BuiltinGroup, 6> kBuiltinGroups{{
    {Builtin::MAP_INPUT_RECORDS, "org.apache.hadoop.mapreduce.TaskCounter", "Map-Reduce Framework"},
    {Builtin::BYTES_READ, "org.apache.hadoop.mapreduce.lib.input.FileInputFormatCounter", "Input"},
    {Builtin::BYTES_WRITTEN, "org.apache.hadoop.mapreduce.lib.output.FileOutputFormatCounter", "Output"},
    {Builtin::FILE_BYTES_READ, "org.apache.hadoop.mapreduce.FileSystemCounter", "File System"},
    {Builtin::TOTAL_LAUNCHED_MAPS, "org.apache.hadoop.mapreduce.JobCounter", "Job"},
    {Builtin::EMPTY_ROWS_SKIPPED, "libmr", "libmr"},
}};

}  // namespace mr::detail
