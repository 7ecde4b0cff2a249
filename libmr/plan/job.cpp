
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

CsvOptions Job::resolve(CsvOptions options, std::size_t fields) const {
  if (const auto text = options.delimiter ? std::nullopt : config_.find("csv.delimiter"))
    options.delimiter = text == "tab" || text == "\\t" ? '\t' : config_.require<char>("csv.delimiter");
  if (std::string_view("\"\r\n\0", 4).find(options.delimiter.value_or(',')) != std::string_view::npos)
    throw UsageError("a CSV delimiter cannot be a quote, a line end or a zero.");
  if (!options.header) options.header = config_.find<bool>("csv.header");
  if (!options.skip) options.skip = config_.find<std::uint32_t>("csv.skip");
  constexpr std::uint32_t kMostSkipped = 1000;
  if (options.skip > kMostSkipped)
    throw UsageError(fmt::format("a CSV file may have up to {} rows to skip.", kMostSkipped));
  if (!options.decimal) options.decimal = config_.find<char>("csv.decimal");
  if (options.decimal.value_or('.') != '.' && options.decimal != ',')
    throw UsageError("a decimal mark is a point or a comma.");
  if (const auto order = options.date_order ? std::nullopt : config_.find("csv.date_order")) {
    if (order != "ymd" && order != "dmy" && order != "mdy") throw UsageError("-D csv.date_order is ymd, dmy or mdy.");
    options.date_order = order == "ymd" ? DateOrder::ymd : order == "dmy" ? DateOrder::dmy : DateOrder::mdy;
  }
  // The job knows what it calls a field, and its user what a file does.
  for (std::string& name : options.columns) name = config_.get(fmt::format("csv.column.{}", name), name);
  if (!options.columns.empty()) detail::check_name_count("CsvOptions::columns", options.columns.size(), fields);
  if (!options.positions.empty() && (options.positions.size() != fields || !options.columns.empty() ||
                                     std::ranges::count(options.positions, 0U) != 0))
    throw UsageError(fmt::format(
        "CsvOptions::positions takes the place of `columns`, with a number from 1 for each of the {} fields.", fields));
  return options;
}

detail::ShuffleId Job::add_cached(const std::shared_ptr<const detail::KeptShuffle>& kept) {
  kept->check_ready();
  return plan_.add(detail::Shuffle{.partitions = kept->partitions, .earlier = kept});
}

void Job::display_name(std::string_view group, std::string_view name, std::string shown) {
  plan_.display_names[{std::string(group), std::string(name)}] = std::move(shown);
}

}  // namespace mr
