#include <fmt/core.h>
#include <mr/error.hpp>
#include <mr/job.hpp>

#include <algorithm>

#include "formats/lines.hpp"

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
  const auto read = [](detail::LineSource& lines, detail::Task& task, detail::Consumers consumers) {
    detail::LineParser parser(lines);
    detail::push_all<std::string_view>(parser, task, std::move(consumers));
  };
  return {plan_, plan_.add({"read_lines", "", detail::TextSource{std::move(input.patterns), read}})};
}

detail::CsvDialect Job::resolve(CsvOptions options) const {
  if (!options.delimiter) {
    const std::string text = config_.get("csv.delimiter", ",");
    options.delimiter = text == "tab" || text == "\\t" ? '\t' : config_.get("csv.delimiter", ',');
  }
  if (std::string_view("\"\r\n").find(*options.delimiter) != std::string_view::npos) {
    throw UsageError("a CSV delimiter cannot be a quote or a line end.");
  }
  return {*options.delimiter, options.header ? *options.header : config_.get("csv.header", false)};
}

detail::ShuffleId Job::add_cached(const std::shared_ptr<const detail::KeptShuffle>& kept) {
  kept->check_ready();
  return plan_.add(detail::Shuffle{.partitions = kept->partitions, .earlier = kept});
}

void Job::display_name(std::string_view group, std::string_view name, std::string shown) {
  plan_.display_names[{std::string(group), std::string(name)}] = std::move(shown);
}

}  // namespace mr
