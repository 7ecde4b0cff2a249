/// The frames of schemas/records.capnp.
#pragma once

#include <capnp/message.h>
#include <mr/detail/output_file.hpp>

#include "formats/file_cursor.hpp"
#include "records.capnp.h"

namespace mr::detail {

inline constexpr std::uint32_t kRecordFileVersion = 1;

inline capnp::Data::Reader as_data(std::string_view bytes) {
  return {reinterpret_cast<const kj::byte*>(bytes.data()), bytes.size()};
}
inline std::string_view as_view(capnp::Data::Reader bytes) { return {bytes.asChars().begin(), bytes.size()}; }

void write_frame(OutputFile& file, capnp::MessageBuilder& message);

/// The size of the message of the frame at the cursor. Throws Error if no frame begins there.
std::size_t check_frame_start(FileCursor& file);
/// Moves to the next frame that begins before `limit`. False if there is none.
bool find_frame(FileCursor& file, std::uint64_t limit);

/// Moves past a frame and gives it to `use`. Its data is padded, and lies in the result. Throws Error if it is damaged.
Buffer read_frame(FileCursor& file, const std::function<void(stored::Frame::Reader)>& use);

}  // namespace mr::detail
