#include "process/child_streams.hpp"

#include <fmt/core.h>
#include <mr/error.hpp>

#include <algorithm>

#include "formats/hadoop/writables.hpp"
#include "formats/scan.hpp"

namespace mr::detail {
namespace {

constexpr std::size_t kChildReadBytes = 128 << 10;
constexpr std::size_t kStderrTailBytes = 2 << 10;

}  // namespace

std::span<char> ChildRecords::room() {
  const std::size_t kept = unread_.size();
  if (kept != 0 && unread_.data() != bytes_.data()) std::memmove(bytes_.data(), unread_.data(), kept);
  const std::size_t needed = kept + kChildReadBytes + kPadding;
  if (bytes_.size() < needed || bytes_.size() > 2 * needed + GrowingBytes::kMany) bytes_.resize(2 * needed);
  unread_ = {bytes_.data(), kept};
  return {bytes_.data() + kept, kChildReadBytes};
}

std::span<const std::string_view> ChildRecords::take(std::size_t count) {
  earlier_ += records_.size();
  records_.clear();
  unread_ = {unread_.data(), unread_.size() + count};
  if (count != 0) {
    framing_ == Command::Output::lines ? take_lines(count) : take_sized_pairs();
    check_size(unread_.size());
  } else if (!unread_.empty()) {
    if (framing_ != Command::Output::lines) throw Error("its output ends within a record.");
    records_.push_back(std::exchange(unread_, {}));
  }
  return records_;
}

void ChildRecords::take_lines(std::size_t fresh) {
  const std::string_view text = unread_.substr(unread_.size() - fresh);
  offsets_.resize(std::max(offsets_.size(), fresh + kScanSlack));
  const std::size_t ends = scanner().line_ends(text, offsets_.data());
  records_.resize(ends);
  const char* start = unread_.data();
  std::size_t count = 0;
  for (const std::uint32_t offset : std::span(offsets_).first(ends)) {
    const char* const end = text.data() + offset;
    records_[count] = {start, end};
    count += is_after_cr_ && end == start && *end == '\n' ? 0 : 1;
    is_after_cr_ = *end == '\r';
    start = end + 1;
  }
  records_.resize(count);
  unread_ = {start, text.end()};
}

void ChildRecords::take_sized_pairs() {
  while (true) {
    std::string_view rest = unread_;
    for (int part = 0; part < 2; ++part) {
      if (rest.size() < sizeof(std::int32_t)) return;
      const auto size = static_cast<std::uint32_t>(take_int32(rest));
      check_size(size);
      if (rest.size() < size) return;
      rest.remove_prefix(size);
    }
    records_.emplace_back(unread_.data(), rest.data());
    unread_ = rest;
  }
}

void ChildRecords::check_size(std::size_t size) const {
  if (size <= scope_.job.max_record) return scope_.admit_record(size);
  throw Error(fmt::format("it wrote a record of more than {} bytes, an eighth of --memory.", scope_.job.max_record));
}

void ChildReports::add(std::string_view bytes) {
  constexpr std::size_t kLongestLine = 64 << 10;
  std::string_view rest = partial_ += bytes;
  for (std::size_t end = 0; (end = rest.find('\n')) != std::string_view::npos; rest.remove_prefix(end + 1))
    take_line(rest.substr(0, end));
  if (rest.size() > kLongestLine || (bytes.empty() && !rest.empty())) take_line(std::exchange(rest, {}));
  partial_.erase(0, partial_.size() - rest.size());
}

std::string_view ChildReports::tail() const {
  const std::string_view text = std::string_view(logged_).substr(0, logged_.find_last_not_of('\n') + 1);
  return text.substr(text.size() - std::min(text.size(), kStderrTailBytes));
}

void ChildReports::take_line(std::string_view line) {
  constexpr std::string_view kCounter = "counter:";
  constexpr std::string_view kStatus = "status:";
  if (line.ends_with('\r')) line.remove_suffix(1);
  const bool is_report = line.starts_with(prefix_);
  const std::string_view report = is_report ? line.substr(prefix_.size()) : "";
  if (report.starts_with(kCounter) && count(report.substr(kCounter.size()))) return;
  if (report.starts_with(kStatus)) return scope_.pulse.set_status(report.substr(kStatus.size()));
  const std::string text = fmt::format("{}{}\n", is_report ? "libmr cannot read this report: " : "", line);
  scope_.pulse.log(text);
  if ((logged_ += text).size() > 4 * kStderrTailBytes) logged_.erase(0, logged_.size() - 2 * kStderrTailBytes);
}

bool ChildReports::count(std::string_view fields) {
  fields = fields.substr(0, fields.find_last_not_of(" \t") + 1);
  fields.remove_prefix(std::min(fields.find_first_not_of(" \t"), fields.size()));
  const std::size_t first = fields.find(',');
  const std::size_t last = fields.rfind(',');
  std::int64_t amount = 0;
  if (std::ranges::count(fields, ',') != 2 || !parse_into<false>(fields.substr(last + 1), amount)) return false;
  std::int64_t& total = scope_.counters.find(fields.substr(0, first), fields.substr(first + 1, last - first - 1));
  if (__builtin_add_overflow(total, amount, &total))
    throw Error(fmt::format("its counter {} leaves 64 bits.", in_quotes(fields.substr(0, last))));
  return true;
}

}  // namespace mr::detail
