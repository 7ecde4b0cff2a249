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

}  // namespace

void check_may_replace(const std::string& output, IfExists if_exists,
                       const std::function<std::optional<std::vector<std::string>>()>& files) {
  if (if_exists == IfExists::refuse) {
    throw Error(fmt::format(
        "{}: the output already exists.\nName a new directory, or pass --overwrite to replace a job's output.",
        output));
  }
  const auto refuse = [&](std::string_view reason) {
    throw Error(fmt::format(
        "{}: --overwrite replaces only a job's output, and this {}.\nRemove it yourself, or name another directory.",
        output, reason));
  };
  const std::optional<std::vector<std::string>> names = files();
  if (!names) refuse("is no directory");
  for (const std::string& name : *names) {
    if (!belongs_to_output(name)) refuse("holds " + name);
  }
  if (!names->empty() && std::ranges::count(*names, kSuccessMarker) == 0) refuse("has no _SUCCESS");
}

void check_holds_no_input(const std::string& output, const std::vector<std::vector<InputFile>>& inputs,
                          const std::function<bool(const InputFile&)>& holds) {
  for (const std::vector<InputFile>& files : inputs) {
    if (const auto held = std::ranges::find_if(files, holds); held != files.end()) {
      throw Error(
          fmt::format("{}: --overwrite would remove the input {}.\nWrite to another directory.", output, held->name));
    }
  }
}

}  // namespace mr::detail
