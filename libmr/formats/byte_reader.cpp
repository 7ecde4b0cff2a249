#include "formats/byte_reader.hpp"

namespace mr::detail {

StoredBytes::StoredBytes(const InputFile& input, std::uint64_t offset, Pulse& pulse)
    : input_(input), file_(input.open()), offset_(offset), pulse_(pulse) {
  check_unchanged();
}

std::size_t StoredBytes::read(std::span<char> into) {
  pulse_.check();
  const std::size_t count = input_.is_stream ? file_.read_stream(into, pulse_) : file_.read_at(offset_, into);
  offset_ += count;
  return count;
}

void StoredBytes::check_unchanged() const {
  if (input_.is_stream || file_.version() == input_.version) return;
  throw PlacedError(
      input_.name +
      ": the file changed while the job was reading it.\nRun the job on a copy, or when the file is complete.");
}

}  // namespace mr::detail
