#include "formats/records/record_frames.hpp"

#include <capnp/serialize.h>

#include "formats/records/record_reader.hpp"
#include "shuffle/spill.hpp"

namespace mr::detail {
namespace {

struct FrameStart {
  std::uint64_t magic = load<std::uint64_t>(kRecordFileMagic.data());
  std::uint64_t offset = 0;
  std::uint64_t checksum = 0;
  std::uint32_t size = 0;
  std::uint32_t own_checksum = 0;

  [[nodiscard]] std::string_view bytes() const { return {reinterpret_cast<const char*>(this), sizeof *this}; }
  [[nodiscard]] std::uint32_t sum() const {
    return static_cast<std::uint32_t>(checksum_of(bytes().substr(0, sizeof *this - 4)).value);
  }
};
static_assert(sizeof(FrameStart) == 32);

std::optional<FrameStart> frame_at(FileCursor& file) {
  if (file.peek(sizeof(FrameStart)).size() < sizeof(FrameStart)) return std::nullopt;
  const auto start = load<FrameStart>(file.peek(0).data());
  const bool is_sound =
      start.magic == FrameStart{}.magic && start.offset == file.offset() && start.own_checksum == start.sum();
  return is_sound ? std::optional(start) : std::nullopt;
}

[[noreturn]] void fail_frame() { throw Error("the record file is damaged or truncated."); }

}  // namespace

void write_frame(OutputFile& file, capnp::MessageBuilder& message) {
  const kj::Array<capnp::word> words = capnp::messageToFlatArray(message);
  const std::string_view bytes(words.asChars().begin(), words.asChars().size());
  FrameStart start{
      .offset = file.offset(), .checksum = checksum_of(bytes).value, .size = static_cast<std::uint32_t>(bytes.size())};
  start.own_checksum = start.sum();
  file.append(start.bytes());
  file.append(bytes);
}

std::size_t check_frame_start(FileCursor& file) {
  const std::optional<FrameStart> start = frame_at(file);
  if (!start) fail_frame();
  return start->size;
}

bool find_frame(FileCursor& file, std::uint64_t limit) {
  for (; file.find(kRecordFileMagic, limit); file.skip(1)) {
    if (frame_at(file)) return true;
  }
  return false;
}

Buffer read_frame(FileCursor& file, const std::function<void(stored::Frame::Reader)>& use) try {
  const std::string_view frame = file.peek_exactly(sizeof(FrameStart) + check_frame_start(file));
  const std::string_view bytes = frame.substr(sizeof(FrameStart));
  if (checksum_of(bytes).value != load<FrameStart>(frame.data()).checksum) fail_frame();
  Buffer aligned = file.memory().allocate(bytes.size());
  bytes.copy(aligned.data(), bytes.size());
  const std::size_t words = bytes.size() / sizeof(capnp::word);
  capnp::FlatArrayMessageReader message({reinterpret_cast<const capnp::word*>(aligned.data()), words},
                                        {.traversalLimitInWords = 4 * words});
  use(message.getRoot<stored::Frame>());
  file.skip(frame.size());
  return aligned;
} catch (const kj::Exception&) {
  fail_frame();
}

}  // namespace mr::detail
