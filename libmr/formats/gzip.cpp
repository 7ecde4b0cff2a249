#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "formats/byte_reader.hpp"

namespace mr::detail {
namespace {

class GzipReader final : public ByteReader {
 public:
  explicit GzipReader(ByteReader& compressed) : compressed_(compressed) {
    isal_inflate_init(&state_);
    state_.next_in = input_.data();
    state_.avail_in = 0;
  }

  std::size_t read(std::span<char> into) override {
    state_.next_out = reinterpret_cast<std::uint8_t*>(into.data());
    state_.avail_out = static_cast<std::uint32_t>(into.size());
    while (state_.avail_out == into.size()) {
      if (!in_member_ && !start_member()) return 0;
      const bool starved = !top_up(1);
      if (isal_inflate(&state_) != ISAL_DECOMP_OK) throw Error("the gzip data is damaged.");
      in_member_ = state_.block_state != ISAL_BLOCK_FINISH;
      if (in_member_ && starved && state_.avail_out == into.size()) fail_truncated();
    }
    return into.size() - state_.avail_out;
  }

 private:
  /// ISA-L loses its place in a header that does not arrive in one piece.
  static constexpr std::size_t kLongestHeader = 68 << 10;

  [[noreturn]] static void fail_truncated() { throw Error("the gzip data ends early: the file is truncated."); }

  /// False if the file has ended, apart from the zeros that tapes and tar pad with.
  bool start_member() {
    for (; any_member_ && top_up(1) && *state_.next_in == 0; --state_.avail_in) ++state_.next_in;
    if (!top_up(kLongestHeader)) {
      if (!any_member_) fail_truncated();
      return false;
    }
    if (state_.next_in[0] != 0x1F || (state_.avail_in > 1 && state_.next_in[1] != 0x8B)) {
      throw Error(any_member_ ? "other data follows the gzip data."
                              : "the file is named .gz but is not gzip.\nIf it is plain text, rename it.");
    }
    isal_inflate_reset(&state_);
    state_.crc_flag = ISAL_GZIP;
    return any_member_ = true;
  }

  /// Tries to have `wanted` bytes of input. False if there are none.
  bool top_up(std::size_t wanted) {
    if (state_.avail_in < wanted && !at_end_)
      state_.next_in = static_cast<std::uint8_t*>(std::memmove(input_.data(), state_.next_in, state_.avail_in));
    while (state_.avail_in < wanted && !at_end_) {
      const std::size_t count =
          compressed_.read({reinterpret_cast<char*>(input_.data()) + state_.avail_in, input_.size() - state_.avail_in});
      state_.avail_in += static_cast<std::uint32_t>(count);
      at_end_ = count == 0;
    }
    return state_.avail_in != 0;
  }

  ByteReader& compressed_;
  inflate_state state_;
  std::array<std::uint8_t, 256 << 10> input_;
  bool at_end_ = false;
  bool in_member_ = false;
  bool any_member_ = false;
};

}  // namespace

std::unique_ptr<ByteReader> gunzip(ByteReader& compressed) { return std::make_unique<GzipReader>(compressed); }

}  // namespace mr::detail
