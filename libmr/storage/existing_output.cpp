#include "storage/existing_output.hpp"

#include <boost/filesystem/path.hpp>
#include <fmt/core.h>

#include <algorithm>

namespace mr::detail {
namespace {

/// Hadoop leaves a .crc file beside each of the others. A _SUCCESS further down is that of another job.
bool belongs_to_output(const boost::filesystem::path& file) {
  const std::string name = file.filename().string();
  const bool is_of_map_file =
      (name == "data" || name == "index") && file.parent_path().filename().string().starts_with("part-");
  return file == kSuccessMarker || name.starts_with("part-") || is_of_map_file ||
         (name.starts_with('.') && name.ends_with(".crc"));
}

void check_overwrite_is_asked(const std::string& output, IfExists if_exists) {
  if (if_exists == IfExists::replace) return;
  throw Error(fmt::format(
      "{}: the output already exists.\nName a new directory, or pass --overwrite to replace a job's output.", output));
}

[[noreturn]] void refuse_to_replace(const std::string& output, std::string_view reason) {
  throw Error(fmt::format(
      "{}: --overwrite replaces only a job's output, and this {}.\nRemove it yourself, or name another directory.",
      output, reason));
}

}  // namespace

void check_may_replace_file(const std::string& output, IfExists if_exists, const std::string& file) {
  check_overwrite_is_asked(output, if_exists);
  if (!belongs_to_output(file)) refuse_to_replace(output, "holds " + file);
}

void check_may_replace(const std::string& output, IfExists if_exists,
                       const std::function<bool(const VisitName&)>& list) {
  check_overwrite_is_asked(output, if_exists);
  bool is_empty = true;
  bool is_marked = false;
  const bool is_directory = list([&](const std::string& file) {
    check_may_replace_file(output, if_exists, file);
    is_empty = false;
    is_marked = is_marked || file == kSuccessMarker;
  });
  if (!is_directory) refuse_to_replace(output, "is no directory");
  if (!is_empty && !is_marked) refuse_to_replace(output, "has no _SUCCESS");
}

void check_holds_no_input(const std::string& output, const JobInputs& inputs,
                          const std::function<bool(const InputFile&)>& holds) {
  for (const InputList* files : inputs) {
    for (const InputFile& file : *files) {
      if (holds(file))
        throw Error(
            fmt::format("{}: --overwrite would remove the input {}.\nWrite to another directory.", output, file.name));
    }
  }
}

}  // namespace mr::detail
