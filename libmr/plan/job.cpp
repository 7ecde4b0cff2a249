
#include <fmt/core.h>
#include <mr/error.hpp>
#include <mr/job.hpp>

#include <algorithm>

namespace mr {

Job::Job(detail::Plan& plan, const Config& config, std::vector<std::string> paths)
    : plan_(plan), config_(config), paths_(std::move(paths)), used_(paths_.empty() ? 0 : paths_.size() - 1) {}

std::string Job::input(std::size_t index) {
  if (index >= used_.size()) {
    throw UsageError(index == 0 ? "this job needs an INPUT and an OUTPUT."
                                : fmt::format("this job needs at least {} inputs and an OUTPUT.", index + 1));
  }
  used_[index] = true;
  return paths_[index];
}

std::vector<std::string> Job::inputs() {
  std::vector<std::string> all{input(0)};
  while (all.size() < used_.size()) all.push_back(input(all.size()));
  return all;
}

std::string Job::output() const {
  if (paths_.empty()) throw UsageError("this job needs an INPUT and an OUTPUT.");
  return paths_.back();
}

void Job::check_inputs_used() const {
  const auto unused = std::find(used_.begin(), used_.end(), false);
  if (unused == used_.end() || std::find(used_.begin(), used_.end(), true) == used_.end()) return;
  throw UsageError(
      fmt::format("this job would ignore the input {}.\nTo read several paths as one input, join them with commas or "
                  "quote the glob.",
                  paths_[static_cast<std::size_t>(unused - used_.begin())]));
}

Dataset<std::string_view> Job::read_lines(Input input) {
  return read_files<std::string_view>(
      "read_lines", {std::move(input)}, [](detail::SplitFiles & files) -> auto& { return files.lines(); });
}

Dataset<std::pair<std::string_view, std::string_view>> Job::read_sequence_as(Input input, WritableAs form) {
  return read_files<std::pair<std::string_view, std::string_view>>(
      "read_sequence",
      {std::move(input), detail::FileList::Kind::sequence}, [form](detail::SplitFiles & files) -> auto& {
        return files.sequence_as(form);
      });
}

detail::ShuffleId Job::add_cached(const std::shared_ptr<const detail::KeptShuffle>& kept) {
  kept->check_ready();
  return plan_.add(detail::Shuffle{.partitions = kept->partitions, .earlier = kept});
}

void Job::display_name(std::string_view group, std::string_view name, std::string shown) {
  plan_.display_names[{std::string(group), std::string(name)}] = std::move(shown);
}

}  // namespace mr
