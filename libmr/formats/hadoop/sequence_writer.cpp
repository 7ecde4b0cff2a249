#include "formats/hadoop/sequence_writer.hpp"

#include "formats/hadoop/writables.hpp"

namespace mr::detail {

SequenceWriter::SequenceWriter(std::unique_ptr<OutputFile> file, const SequenceLayout& layout, std::uint32_t task,
                               Settings metadata)
    : file_(std::move(file)),
      header_{layout, std::move(metadata)},
      task_(task),
      codec_(make_compressor(layout.compression)) {}

std::size_t SequenceWriter::memory() const {
  return compressor_bytes(header_.layout.compression) + (header_.has_blocks() ? 4 * kBlockBytes : 0);
}

void SequenceWriter::add(const WritablePair& pair) {
  auto& [key_sizes, keys, value_sizes, values] = buffers_;
  const std::int64_t keys_before = std::ssize(keys);
  const std::int64_t values_before = std::ssize(values);
  append_writable(keys, header_.layout.classes.key, pair.key);
  append_writable(values, header_.layout.classes.value, pair.value);
  if (header_.marker.empty()) write_header();
  last_offset_ = file_->offset();
  if (!header_.has_blocks()) return write_record();
  append_vint(key_sizes, std::ssize(keys) - keys_before);
  append_vint(value_sizes, std::ssize(values) - values_before);
  ++buffered_;
  if (std::max(keys.size() + values.size(), key_sizes.size()) >= kBlockBytes) write_block();
}

/// Hadoop's marker is random. This one is the same in every run, and still differs from that of a file which a
/// record might hold.
void SequenceWriter::write_header() {
  const std::string seed = header_.bytes() + std::to_string(task_) + std::to_string(hash_bytes(buffers_[1])) +
                           std::to_string(hash_bytes(buffers_[3]));
  header_.marker.resize(SequenceHeader::kMarkerBytes);
  store(store(header_.marker.data(), hash_bytes(seed)), hash_bytes(seed + '!'));
  file_->append(header_.bytes());
  last_sync_ = file_->offset();
}

void SequenceWriter::write_record() {
  constexpr std::uint64_t kSyncInterval = 102'400;
  std::string& key = buffers_[1];
  std::string& value = buffers_[3];
  if (file_->offset() - last_sync_ >= kSyncInterval) {
    file_->append(header_.sync());
    last_sync_ = file_->offset();
  }
  stored_.clear();
  if (codec_) codec_->write(value, true, stored_);
  const std::string& stored = codec_ ? stored_ : value;
  const auto length = [](std::size_t size) { return swap_bytes(static_cast<std::uint32_t>(size)); };
  file_->advance(store(store(file_->reserve(8), length(key.size() + stored.size())), length(key.size())));
  file_->append(key);
  file_->append(stored);
  key.clear();
  value.clear();
}

void SequenceWriter::write_block() {
  lengths_ = header_.sync();
  append_vint(lengths_, std::exchange(buffered_, 0));
  for (std::string& buffer : buffers_) {
    stored_.clear();
    codec_->write(buffer, true, stored_);
    append_vint(lengths_, std::ssize(stored_));
    file_->append(lengths_);
    file_->append(stored_);
    lengths_.clear();
    buffer.clear();
  }
}

void SequenceWriter::finish() {
  if (header_.marker.empty()) write_header();
  if (buffered_ != 0) write_block();
  file_->finish();
}

std::unique_ptr<PairFile> make_sequence_writer(OutputPart& part, const SequenceLayout& layout) {
  auto writer = std::make_unique<SequenceWriter>(part.create("", Compression::none), layout, part.task);
  part.writers_memory += writer->memory();
  return writer;
}

}  // namespace mr::detail
