#include <mr/detail/file_writers.hpp>
#include <mr/error.hpp>

#include "codecs/codec.hpp"
#include "formats/records/record_frames.hpp"

namespace mr::detail {
namespace {

class RecordWriter final : public RecordFile {
 public:
  RecordWriter(OutputPart& part, const std::string& type, Compression compression)
      : part_(part),
        file_(part.create("", Compression::none)),
        compression_(compression),
        codec_(make_compressor(compression)) {
    part.writers_memory += kUsualBlock + compressor_bytes(compression);
    capnp::MallocMessageBuilder message;
    auto header = message.initRoot<stored::Frame>().initHeader();
    header.setVersion(kRecordFileVersion);
    header.setType(as_data(type));
    header.setPart(part.task);
    header.setParts(part.tasks);
    write_frame(*file_, message);
  }

  void note_key(std::string_view encoded) override {
    has_keys_ = true;
    is_sorted_ = is_sorted_ && last_key_ <= encoded;
    if (is_sorted_) last_key_ = encoded;
    is_partitioned_ = is_partitioned_ && hash_partition(encoded, part_.tasks) == part_.task;
    wants_keys = is_sorted_ || is_partitioned_;
  }

  void finish() override {
    write_block();
    capnp::MallocMessageBuilder message;
    auto end = message.initRoot<stored::Frame>().initEnd();
    end.setRows(records());
    end.setIsSortedByKey(is_sorted_ && (has_keys_ || records() == 0));
    end.setIsHashPartitioned(is_partitioned_ && (has_keys_ || records() == 0));
    write_frame(*file_, message);
    file_->finish();
  }

 private:
  static constexpr std::size_t kUsualBlock = 128 << 10;

  void make_room(std::size_t size) override {
    constexpr std::size_t kLargestRow = 500 << 20;  // Cap'n Proto's data ends at 512 MiB.
    if (size > kLargestRow) throw Error("a row of a record file can have at most 500 MiB.");
    write_block();
    const std::size_t room = std::max(size + 1, kUsualBlock);
    rows_.resize(room + kPadding);
    cursor_ = rows_.data();
    limit_ = cursor_ + room;
  }

  void write_block() {
    if (cursor_ == nullptr) return;
    std::string_view rows(rows_.data(), cursor_);
    stored_.clear();
    if (codec_) codec_->write(rows, true, stored_);
    if (codec_) rows = stored_;
    capnp::MallocMessageBuilder message(static_cast<unsigned>(rows.size() / sizeof(capnp::word) + 16));
    auto block = message.initRoot<stored::Frame>().initBlock();
    block.setCodec(as_data(codec_name(compression_)));
    block.setRows(as_data(rows));
    write_frame(*file_, message);
  }

  OutputPart& part_;
  std::unique_ptr<OutputFile> file_;
  Compression compression_;
  std::unique_ptr<Compressor> codec_;
  std::string rows_;
  std::string stored_;
  std::string last_key_;
  bool has_keys_ = false;
  bool is_sorted_ = true;
  bool is_partitioned_ = true;
};

}  // namespace

std::unique_ptr<RecordFile> make_record_writer(OutputPart& part, const std::string& type, Compression compression) {
  return std::make_unique<RecordWriter>(part, type, compression);
}

}  // namespace mr::detail
