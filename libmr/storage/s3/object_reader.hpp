#pragma once

#include <deque>
#include <future>

#include "storage/s3/client.hpp"

namespace mr::detail::s3 {

/// Fetches ranges of an object, several at a time once it is read in order.
class ObjectReader final : public FileReader {
 public:
  ObjectReader(const InputFile& input, Pulse& pulse, ReadAhead ahead);
  ~ObjectReader() override { is_closed_ = true; }

  std::size_t read_at(std::uint64_t offset, std::span<char> into) override;
  /// Each request names the version.
  void check_unchanged() const override {}

 private:
  struct Range {
    std::uint64_t start;
    std::uint64_t end;
    Buffer bytes;
    std::future<void> arrival;  ///< Last, so that the request ends first.
  };

  [[nodiscard]] Buffer allocate(std::size_t size) const;
  void request_more();

  const InputFile& input_;
  Pulse& pulse_;
  TaskMemory* const memory_;
  const std::uint64_t until_;
  const std::size_t largest_range_;
  std::atomic<bool> is_closed_ = false;
  const Client client_{[this] { return is_closed_.load(); }};
  std::uint64_t first_ = 0;  ///< Where reading in order began.
  std::uint64_t next_ = 0;   ///< The first byte that has not been asked for.

  std::deque<Range> ranges_;
};

/// Waits for a request, which has its own time limit, and throws what that threw.
template <class T>
T await_request(std::future<T>& request, Pulse& pulse) {
  while (request.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) pulse.check();
  return request.get();
}

}  // namespace mr::detail::s3
