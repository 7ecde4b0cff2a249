#include <fmt/core.h>

#include "formats/hadoop/map_file.hpp"
#include "formats/hadoop/sequence_writer.hpp"

namespace mr::detail {
namespace {

class MapFileWriter final : public PairFile {
 public:
  MapFileWriter(OutputPart& part, const SequenceLayout& layout)
      : part_(part), key_class_(layout.classes.key), data_(part.create("/data", Compression::none), layout, part.task) {
    part.writers_memory += data_.memory();
  }

  void add(const WritablePair& pair) override {
    constexpr std::uint64_t kIndexInterval = 128;
    if (!index_.empty() && !(read_writable(key_class_, last_key_) <= as_stored(key_class_, pair.key)))
      throw Error(
          "a MapFile's keys have to come in ascending order, and none can be NaN.\nWrite it straight from a sort or a "
          "reducer.");
    last_key_.clear();
    append_writable(last_key_, key_class_, pair.key);
    data_.add(pair);
    const std::uint64_t offset = data_.last_offset();
    if (index_.empty() || (++since_entry_ >= kIndexInterval && offset > index_.back().offset)) {
      index_.push_back({last_key_, offset});
      since_entry_ = 0;
    }
    for (std::size_t i = 0; i < kPartitioners.size(); ++i)
      strays_[i] = strays_[i] || kPartitioners[i].second(key_class_, pair.key, part_.tasks) != part_.task;
  }

  void finish() override {
    data_.finish();
    Settings metadata;
    for (std::size_t i = 0; i < kPartitioners.size(); ++i) {
      if (!strays_[i]) metadata[kPartitioners[i].first] = fmt::format("{}/{}", part_.task, part_.tasks);
    }
    part_.folder = folder_;
    SequenceWriter index(part_.create("/index", Compression::none),
                         {{key_class_, Writable::int64}, Compression::deflate}, part_.task, metadata);
    for (const IndexEntry& entry : index_)
      index.add({read_writable(key_class_, entry.key), static_cast<std::int64_t>(entry.offset)});
    index.finish();
  }

 private:
  OutputPart& part_;
  const std::string folder_ = part_.folder;
  Writable key_class_;
  SequenceWriter data_;
  std::string last_key_;
  std::vector<IndexEntry> index_;
  std::uint64_t since_entry_ = 0;
  std::array<bool, kPartitioners.size()> strays_{};
};

}  // namespace

std::unique_ptr<PairFile> make_map_file_writer(OutputPart& part, const SequenceLayout& layout) {
  return std::make_unique<MapFileWriter>(part, layout);
}

}  // namespace mr::detail
