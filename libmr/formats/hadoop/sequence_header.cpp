#include "formats/hadoop/sequence_header.hpp"

#include "codecs/codec.hpp"
#include "formats/hadoop/writables.hpp"

namespace mr::detail {
namespace {

std::string_view read_bytes(FileCursor& file, std::size_t size) {
  const std::string_view bytes = file.peek_exactly(size);
  file.skip(size);
  return bytes;
}

}  // namespace

std::size_t read_vint_size(FileCursor& file) {
  std::string_view bytes = read_bytes(file, vint_size(file.peek_exactly(1).front()));
  const std::int64_t size = take_vint(bytes);
  if (!std::in_range<std::int32_t>(size) || size < 0) throw Error("a length is out of range: the file is damaged.");
  return static_cast<std::size_t>(size);
}

std::string_view read_sized(FileCursor& file) { return read_bytes(file, read_vint_size(file)); }

SequenceHeader SequenceHeader::read(FileCursor& file) {
  if (!file.peek(kMagic.size()).starts_with(kMagic))
    throw Error(file.peek(0).starts_with("SEQ") ? "libmr reads only version 6 of SequenceFile."
                                                : "this is no SequenceFile.");
  file.skip(kMagic.size());
  SequenceHeader header{{{writable_named(read_sized(file)), writable_named(read_sized(file))}}};
  const bool is_compressed = read_bytes(file, 1).front() != 0;
  header.layout.compress_each_record = read_bytes(file, 1).front() == 0 && is_compressed;
  if (is_compressed) header.layout.compression = compression_of_class(read_sized(file));
  std::string_view count = read_bytes(file, 4);
  for (std::int32_t left = take_int32(count); left > 0; --left) {
    constexpr std::uint64_t kLongestHeader = 16 << 20;
    if (file.offset() > kLongestHeader) throw Error("the header does not end: the file is damaged.");
    const std::string name(read_sized(file));
    header.metadata[name] = read_sized(file);
  }
  header.marker = read_bytes(file, kMarkerBytes);
  return header;
}

std::string SequenceHeader::bytes() const {
  std::string out(kMagic);
  const auto append_text = [&](std::string_view text) { append_writable(out, Writable::text, text); };
  append_text(class_name(layout.classes.key));
  append_text(class_name(layout.classes.value));
  append_writable(out, Writable::boolean, layout.compression != Compression::none);
  append_writable(out, Writable::boolean, has_blocks());
  if (layout.compression != Compression::none) append_text(hadoop_class_of(layout.compression));
  append_int32(out, static_cast<std::int32_t>(metadata.size()));
  for (const auto& [name, value] : metadata) {
    append_text(name);
    append_text(value);
  }
  return out + marker;
}

}  // namespace mr::detail
