#include "plan/sources.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include "formats/split.hpp"

namespace mr::detail {

namespace {

Directories directories_of(const FileList& list) {
  if (list.input.subdirectories == Subdirectories::read) return Directories::or_folders;
  if (list.input.subdirectories == Subdirectories::skip) return Directories::or_ignored;
  return list.kind == FileList::Kind::sequence ? Directories::or_map_files : Directories::of_files;
}

InputList files_of(const FileList& list, const std::optional<std::string>& default_encoding, bool may_share) {
  // With more, there is one for each task anyway.
  constexpr std::size_t kFewFiles = 16;
  const bool is_text = list.kind == FileList::Kind::text;
  std::string encoding = list.input.encoding.value_or(is_text ? default_encoding.value_or("") : "");
  if (boost::iequals(encoding, "UTF-8") || boost::iequals(encoding, "UTF8")) encoding.clear();
  if (list.input.task_lines && !is_text) throw UsageError("only text can be shared out by its lines.");
  const InputList found = list_input(list.input.patterns, directories_of(list));
  InputList files;
  for (InputFile file : found) {
    file.encoding = encoding;
    file.is_text = is_text;
    file.is_whole = !list.is_splittable;
    if (may_share && is_text && list.is_splittable && found.size() <= kFewFiles) estimate_content_size(file);
    files.push_back(file);
  }
  return files;
}

}  // namespace

Sources::Sources(const Plan& plan, const std::optional<std::string>& encoding) {
  for (const NodeId id : live_sources(plan)) {
    const Node& node = plan.nodes[id];
    const std::vector<FileList> inputs = file_lists_of(node);
    const auto* const source = std::get_if<FileSource>(&node.work);
    if (const auto* rows = std::get_if<MemorySource>(&node.work)) bytes[id] = rows->bytes;
    for (const FileList& list : inputs) {
      lists[id].push_back(files.size());
      bytes[id] += estimated_bytes(files.emplace_back(files_of(list, encoding, source != nullptr)));

      const std::size_t parts = files[lists[id].front()].size();
      if (files.back().size() == parts) continue;
      throw Error(
          fmt::format("{}: this has {} parts and {} has {}, so they cannot be merged.\nWrite both with the same "
                      "--reducers, or use join().",
                      fmt::join(list.input.patterns, ","), files.back().size(),
                      fmt::join(inputs.front().input.patterns, ","), parts));
    }
  }
}

void Sources::count_lines(const Plan& plan) {
  for (const auto& [id, own] : lists) {
    const auto* const source = std::get_if<FileSource>(&plan.nodes[id].work);
    if (source != nullptr && source->files.input.task_lines)
      line_splits[id] =
          std::make_shared<SplitList>(split_by_lines(files[own.front()], *source->files.input.task_lines));
  }
}

}  // namespace mr::detail
