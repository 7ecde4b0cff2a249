#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>
#include <mr/detail/csv.hpp>
#include <mr/detail/file_writers.hpp>

#include <algorithm>

namespace mr::detail {
namespace {

template <class T>
void set_from(const Config& config, std::string_view name, std::optional<T>& option) {
  if (!option) option = config.find<T>(name);
}

/// `words` are in the order of the enum.
template <class Enum>
void set_from(const Config& config, std::string_view name, std::optional<Enum>& option,
              const std::vector<std::string_view>& words) {
  const std::optional<std::string> word = option ? std::nullopt : config.find(name);
  if (!word) return;
  const auto found = std::ranges::find(words, *word);
  if (found == words.end()) throw UsageError(fmt::format("-D {} is one of {}.", name, fmt::join(words, ", ")));
  option = static_cast<Enum>(found - words.begin());
}

void check_csv_options(const CsvOptions& options, std::size_t fields) {
  constexpr std::uint32_t kMostSkipped = 1000;
  if (std::string_view("\"\r\n\0", 4).find(options.delimiter.value_or(',')) != std::string_view::npos)
    throw UsageError("a CSV delimiter cannot be a quote, a line end or a zero.");
  if (options.delimiter == '\\' && options.escapes.value_or(Escapes::none) != Escapes::none)
    throw UsageError("a backslash cannot both escape and be the CSV delimiter.");
  if (options.skip > kMostSkipped)
    throw UsageError(fmt::format("a CSV file may have up to {} rows to skip.", kMostSkipped));
  if (options.decimal.value_or('.') != '.' && options.decimal != ',')
    throw UsageError("a decimal mark is a point or a comma.");
  static_cast<void>(time_format_of(options));
  if (!options.columns.empty()) check_name_count("CsvOptions::columns", options.columns.size(), fields);
  if (!options.positions.empty() && (options.positions.size() != fields || !options.columns.empty() ||
                                     std::ranges::count(options.positions, 0U) != 0))
    throw UsageError(fmt::format(
        "CsvOptions::positions takes the place of `columns`, with a number from 1 for each of the {} fields.", fields));
}

}  // namespace

CsvOptions resolve(CsvOptions options, const Config& config, std::size_t fields) {
  if (const auto text = options.delimiter ? std::nullopt : config.find("csv.delimiter"))
    options.delimiter = text == "tab" || text == "\\t" ? '\t' : config.require<char>("csv.delimiter");
  set_from(config, "csv.header", options.header);
  set_from(config, "csv.skip", options.skip);
  set_from(config, "csv.decimal", options.decimal);
  set_from(config, "csv.date_order", options.date_order, {"ymd", "dmy", "mdy"});
  set_from(config, "csv.time_format", options.time_format);
  set_from(config, "csv.quotes", options.quotes);
  set_from(config, "csv.escapes", options.escapes, {"none", "quoted", "all"});
  set_from(config, "csv.short_rows", options.short_rows);
  set_from(config, "csv.verbatim", options.verbatim);
  if (const auto list = options.nulls ? std::nullopt : config.find("csv.nulls"))
    boost::split(options.nulls.emplace(), *list, boost::is_any_of(","));
  // The job knows what it calls a field, and its user what a file does.
  for (std::string& name : options.columns) name = config.get(fmt::format("csv.column.{}", name), name);
  check_csv_options(options, fields);
  return options;
}

}  // namespace mr::detail
