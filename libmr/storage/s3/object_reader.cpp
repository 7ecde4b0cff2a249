#include "storage/s3/object_reader.hpp"

#include <bit>

namespace mr::detail::s3 {
namespace {

constexpr std::size_t kRangesAtOnce = 3;
constexpr std::size_t kFirstRange = 256 << 10;
/// For the rest of the record in which a split ends.
constexpr std::size_t kPastTheEnd = 64 << 10;

}  // namespace

ObjectReader::ObjectReader(const InputFile& input, Pulse& pulse, ReadAhead ahead)
    : input_(input),
      pulse_(pulse),
      memory_(ahead.memory),
      until_(ahead.until + kPastTheEnd),
      largest_range_(std::bit_floor(std::clamp<std::size_t>(ahead.bytes / kRangesAtOnce, kFirstRange, 32 << 20))) {}

Buffer ObjectReader::allocate(std::size_t size) const {
  if (memory_ != nullptr) return memory_->allocate(size);
  const auto bytes = std::make_shared<std::string>(size, '\0');
  return {{bytes, bytes->data()}, size};
}

/// A look at a header costs one small request, and ranges grow from there.
void ObjectReader::request_more() {
  while (next_ < input_.version.size &&
         (ranges_.empty() || (ranges_.size() < kRangesAtOnce && ranges_.front().start != first_ && next_ < until_))) {
    // A server reads whole blocks, so ranges end on round numbers.
    const std::uint64_t wanted = next_ == first_  ? kFirstRange
                                 : next_ < until_ ? std::min(largest_range_ - next_ % largest_range_, until_ - next_)
                                                  : std::min(4 * kFirstRange, largest_range_);
    const std::uint64_t start = std::exchange(next_, std::min(next_ + wanted, input_.version.size));
    Range& range = ranges_.emplace_back(Range{start, next_, allocate(next_ - start), {}});
    range.arrival = std::async(std::launch::async, [this, &range] {
      client_.read(input_, range.start, {range.bytes.data(), range.end - range.start});
    });
  }
}

std::size_t ObjectReader::read_at(std::uint64_t offset, std::span<char> into) {
  if (offset >= input_.version.size) return 0;
  while (!ranges_.empty() && (offset < ranges_.front().start || offset >= ranges_.front().end)) {
    if (ranges_.front().arrival.valid()) await_request(ranges_.front().arrival, pulse_);

    ranges_.pop_front();
  }
  if (ranges_.empty() && offset != next_) first_ = next_ = offset;
  request_more();
  Range& range = ranges_.front();
  try {
    if (range.arrival.valid()) await_request(range.arrival, pulse_);
  } catch (...) {
    // Its bytes must not be given out if the caller asks again.
    if (!range.arrival.valid()) range.end = range.start;
    throw;
  }
  const std::size_t count = std::min<std::uint64_t>(into.size(), range.end - offset);
  std::copy_n(range.bytes.data() + (offset - range.start), count, into.data());
  return count;
}

}  // namespace mr::detail::s3
