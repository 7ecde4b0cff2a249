#include "streaming/aggregate.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include <cmath>

#include "formats/hadoop/writables.hpp"

namespace mr::streaming {
namespace {

enum class Function : std::uint8_t {
  long_sum,
  long_max,
  long_min,
  double_sum,
  string_max,
  string_min,
  unique,
  histogram
};

constexpr std::array<std::string_view, 8> kFunctionNames{"LongValueSum",   "LongValueMax",   "LongValueMin",
                                                         "DoubleValueSum", "StringValueMax", "StringValueMin",
                                                         "UniqValueCount", "ValueHistogram"};

/// The items of `unique` and `histogram` are a part of the key, so that any number of them can be counted.
struct Slot {
  std::string_view name;
  std::string_view item;
};

/// Mostly one. There are more if the values differ too much in size for one to be exact.
using RealSums = std::vector<detail::ExactSum>;

struct Partial {
  Function function;
  std::variant<std::int64_t, RealSums, std::string> value;
};

std::pair<Slot, Partial> to_partial(std::string_view key, std::string_view value) {
  const std::string_view name = key.substr(0, key.find(':'));
  const auto* known = std::ranges::find(kFunctionNames, name);
  if (known == kFunctionNames.end())
    known = std::ranges::find_if(kFunctionNames, [&](std::string_view one) { return boost::iequals(one, name); });
  if (known == kFunctionNames.end() || name.size() == key.size())
    throw BadRecord(
        fmt::format("the key {} is not FUNCTION:id with a function of `aggregate`.", detail::in_quotes(key)));
  const auto function = static_cast<Function>(known - kFunctionNames.begin());
  const std::size_t tab = value.rfind('\t');
  switch (function) {
    case Function::double_sum: return {{key, {}}, {function, RealSums{detail::ExactSum::of(parse<double>(value))}}};
    case Function::string_max:
    case Function::string_min: return {{key, {}}, {function, std::string(value)}};
    case Function::unique: return {{key, value}, {function, std::int64_t{1}}};
    case Function::histogram:
      return {{key, value.substr(0, tab)},
              {function, tab == std::string_view::npos ? 1 : parse<std::int64_t>(value.substr(tab + 1))}};
    default: return {{key, {}}, {function, parse<std::int64_t>(value)}};
  }
}

/// Java's order: in UTF-16, the characters from U+E000 come after those that take two units.
bool is_before_in_utf16(std::string_view a, std::string_view b) {
  const auto rank = [](unsigned char byte) { return byte == 0xEE || byte == 0xEF ? byte + 0x100 : byte; };
  return std::ranges::lexicographical_compare(a, b, {}, rank, rank);
}

void add(Partial& total, const Partial& next) {
  if (auto* const text = std::get_if<std::string>(&total.value)) {
    const auto& other = std::get<std::string>(next.value);
    if (is_before_in_utf16(*text, other) == (total.function == Function::string_max)) *text = other;
  } else if (auto* const sums = std::get_if<RealSums>(&total.value)) {
    for (const detail::ExactSum& other : std::get<RealSums>(next.value)) {
      if (std::none_of(sums->begin(), sums->end(), [&](detail::ExactSum& sum) { return sum.merge(other); }))
        sums->push_back(other);
    }
  } else {
    auto& number = std::get<std::int64_t>(total.value);
    const auto other = std::get<std::int64_t>(next.value);
    // A sum wraps as Java's does, so that it does not depend on how work is cut.
    number = total.function == Function::long_max ? std::max(number, other)
             : total.function == Function::long_min
                 ? std::min(number, other)
                 : static_cast<std::int64_t>(static_cast<std::uint64_t>(number) + static_cast<std::uint64_t>(other));
  }
}

std::string as_java(double number) {
  detail::TextBuffer text;
  detail::print_writable(text, Writable::float64, number);
  return std::string(text.text());
}

/// `items` says how many have each count.
std::string summarize(const std::map<std::int64_t, std::int64_t>& items) {
  std::int64_t size = 0;
  double sum = 0;
  for (const auto& [count, times] : items) {
    size += times;
    sum += static_cast<double>(count) * static_cast<double>(times);
  }
  const double mean = sum / static_cast<double>(size);
  double squares = 0;
  std::int64_t median = 0;
  std::int64_t seen = 0;
  for (const auto& [count, times] : items) {
    if (std::exchange(seen, seen + times) <= size / 2) median = count;
    for (std::int64_t i = 0; i < times; ++i) squares += std::pow(static_cast<double>(count) - mean, 2);
  }
  return fmt::format("{}\t{}\t{}\t{}\t{}\t{}", size, items.begin()->first, median, items.rbegin()->first, as_java(mean),
                     as_java(std::sqrt(squares / static_cast<double>(size))));
}

std::string result_of(Group<Slot, Partial>& partials) {
  std::optional<Partial> total;
  std::string item;
  std::map<std::int64_t, std::int64_t> items;
  std::int64_t distinct = 1;
  const auto end_item = [&] {
    if (total->function == Function::histogram) ++items[std::get<std::int64_t>(total->value)];
  };
  for (const Partial& partial : partials) {
    if (total && partials.key().item == item) {
      add(*total, partial);
      continue;
    }
    if (total) end_item(), ++distinct;
    total = partial;
    item = partials.key().item;
  }
  end_item();
  if (total->function == Function::histogram) return summarize(items);
  if (total->function == Function::unique) return std::to_string(distinct);
  if (const auto* const text = std::get_if<std::string>(&total->value)) return *text;
  if (const auto* const sums = std::get_if<RealSums>(&total->value)) {
    detail::ExactTotal all;
    for (const detail::ExactSum& sum : *sums) all.add(sum);
    return as_java(all.rounded());
  }
  return std::to_string(std::get<std::int64_t>(total->value));
}

}  // namespace

KeyValues aggregate(KeyValues pairs, std::uint32_t reducers, const Partitioner& partitioner) {
  const auto by_name = [partitioner](const Slot& slot, std::uint32_t count) {
    return count == 1 ? 0 : partitioner(slot.name, count);
  };
  return std::move(pairs)
      .map(to_partial)
      .group_by_key()
      .partitions(reducers)
      .partition_by(by_name)
      .fold([](Partial& total, const Partial& next) { add(total, next); })
      .group_by_key()
      .partitions(reducers)
      .partition_by(by_name)
      .group_by(first_fields<1>)
      .reduce<KeyValue>([](const Slot& slot, auto& partials, auto& emit) {
        emit(slot.name.substr(slot.name.find(':') + 1), result_of(partials));
      });
}

}  // namespace mr::streaming
