// A MapFile is a directory with the SequenceFiles `data`, in key order, and `index`, which has the offsets of some
// keys.
#include <boost/filesystem/operations.hpp>
#include <fmt/core.h>
#include <mr/map_files.hpp>

#include <deque>
#include <mutex>

#include "formats/hadoop/sequence_reader.hpp"
#include "formats/hadoop/sequence_writer.hpp"
#include "formats/hadoop/writables.hpp"
#include "formats/lone_task.hpp"
#include "task/failure.hpp"

namespace mr::detail {

/// A key with its own bytes.
struct IndexEntry {
  std::string key;
  std::int64_t offset;
};

namespace {

/// If all keys of a part are where one of these puts them, its index says so: its metadata maps the name to "3/7".
constexpr std::array<std::pair<const char*, std::uint32_t (*)(Writable, const WritableValue&, std::uint32_t)>, 2>
    kPartitioners{{{"libmr.hash", default_partition}, {"libmr.hadoop-hash", hadoop_partition}}};

WritableValue as_stored(Writable type, const WritableValue& key) {
  return type == Writable::float32 ? to_writable(from_writable<float>(key)) : key;
}

std::string serialized(Writable type, const WritableValue& key) {
  std::string bytes;
  append_writable(bytes, type, key);
  return bytes;
}

class MapFileWriter final : public PairFile {
 public:
  MapFileWriter(OutputPart& part, const SequenceLayout& layout)
      : part_(part),
        key_class_(layout.classes.key),
        data_(part.create("/data", Compression::none), layout, part.task) {}

  void add(const WritablePair& pair) override {
    constexpr std::uint64_t kIndexInterval = 128;
    if (!index_.empty() && !(read_writable(key_class_, last_key_) <= as_stored(key_class_, pair.key)))
      throw Error(
          "a MapFile's keys have to come in ascending order, and none can be NaN.\nWrite it straight from a sort or a "
          "reducer.");
    last_key_.clear();
    append_writable(last_key_, key_class_, pair.key);
    data_.add(pair);
    const auto offset = static_cast<std::int64_t>(data_.last_offset());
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
    SequenceWriter index(part_.create("/index", Compression::none),
                         {{key_class_, Writable::int64}, Compression::deflate}, part_.task, metadata);
    for (const IndexEntry& entry : index_) index.add({read_writable(key_class_, entry.key), entry.offset});
    index.finish();
  }

 private:
  OutputPart& part_;
  Writable key_class_;
  SequenceWriter data_;
  std::string last_key_;
  std::vector<IndexEntry> index_;
  std::uint64_t since_entry_ = 0;
  std::array<bool, kPartitioners.size()> strays_{};
};

}  // namespace

/// Its index is read when it is first needed.
class MapFile {
 public:
  MapFile(const InputFile& data, LoneTask& task)
      : data_{{data}},
        index_file_{{file_at((boost::filesystem::path(data.path).parent_path() / "index").string())}},
        task_(task) {}

  WritableClasses classes() {
    WritableClasses found{};
    read(data_, [&](SequenceReader& data) { found = data.header().layout.classes; });
    return found;
  }

  bool may_have(Writable key_class, const WritableValue& key) {
    std::call_once(has_metadata_, [this] {
      read(index_file_, [this](SequenceReader& index) { metadata_ = index.header().metadata; });
    });
    return std::ranges::all_of(kPartitioners, [&](const auto& partitioner) {
      const auto claim = metadata_.find(partitioner.first);
      std::uint32_t count = 0;
      if (claim != metadata_.end())
        std::from_chars(&claim->second[claim->second.find('/') + 1], claim->second.data() + claim->second.size(),
                        count);
      return count == 0 || claim->second == fmt::format("{}/{}", partitioner.second(key_class, key, count), count);
    });
  }

  /// False once `use` has had enough.
  bool find(WritableClasses classes, const WritableValue& key, const std::function<bool(const WritableValue&)>& use) {
    std::call_once(has_index_, [&] { load_index(classes.key); });
    // An entry for the key itself may point past its first records.
    const auto next = std::ranges::partition_point(
        index_, [&](const IndexEntry& entry) { return read_writable(classes.key, entry.key) < key; });
    bool wants_more = true;
    read(data_, [&](SequenceReader& data) {
      check_classes(data.header().layout.classes, classes);
      if (next != index_.begin()) data.seek(static_cast<std::uint64_t>(std::prev(next)->offset));
      for (std::span<const WritablePair> pairs; !(pairs = data.next_batch()).empty();) {
        for (const WritablePair& pair : pairs) {
          if (pair.key > key || (pair.key == key && !(wants_more = use(pair.value)))) return;
        }
      }
    });
    return wants_more;
  }

 private:
  void read(const Split& file, const std::function<void(SequenceReader&)>& use) {
    SequenceReader reader(file, task_, task_.pulse, std::nullopt);
    try {
      reader.open_next();
      use(reader);
    } catch (...) {
      throw Error(current_failure([&] { return file.front().file.name; }).message);
    }
  }

  void load_index(Writable key_class) {
    index_.clear();
    read(index_file_, [&](SequenceReader& index) {
      check_classes(index.header().layout.classes, {key_class, Writable::int64});
      for (std::span<const WritablePair> pairs; !(pairs = index.next_batch()).empty();) {
        for (const WritablePair& pair : pairs) {
          const auto offset = std::get<std::int64_t>(pair.value);
          if (static_cast<std::uint64_t>(offset) >= data_.front().file.version.size)
            throw Error("it points past the end of its data.");
          index_.push_back({serialized(key_class, pair.key), offset});
        }
      }
    });
  }

  Split data_;
  Split index_file_;
  LoneTask& task_;
  std::once_flag has_metadata_;
  Settings metadata_;
  std::once_flag has_index_;
  std::vector<IndexEntry> index_;
};

std::unique_ptr<PairFile> make_map_file_writer(OutputPart& part, const SequenceLayout& layout) {
  return std::make_unique<MapFileWriter>(part, layout);
}

struct MapFileSet::State {
  LoneTask task;
  std::deque<MapFile> parts;
  WritableClasses classes{};
};

MapFileSet::MapFileSet(const std::string& directory, std::optional<WritableClasses> wanted)
    : state_(std::make_shared<State>()) {
  for (const InputFile& data : list_input({directory}, Directories::or_map_files)) {
    if (!is_map_file(boost::filesystem::path(data.path).parent_path().string()))
      throw Error(fmt::format("{}: this is no MapFile.\nWrite the output with mr::MapFileFormat.", data.name));
    state_->parts.emplace_back(data, state_->task);
  }
  if (state_->parts.empty()) throw Error(directory + ": there is no MapFile here.");
  state_->classes = state_->parts.front().classes();
  if (wanted) check_classes(state_->classes, *wanted);
}

WritableClasses MapFileSet::classes() const { return state_->classes; }
std::uint32_t MapFileSet::parts() const { return static_cast<std::uint32_t>(state_->parts.size()); }

void MapFileSet::find(const WritableValue& key, std::optional<std::int64_t> part,
                      const std::function<bool(const WritableValue&)>& use) const {
  if (part) {
    if (*part < 0 || *part >= parts())
      throw Error(fmt::format("the partitioner returned {}, and there are {} parts.", *part, parts()));
    state_->parts[static_cast<std::size_t>(*part)].find(classes(), as_stored(classes().key, key), use);
    return;
  }
  for (MapFile& file : state_->parts) {
    if (file.may_have(classes().key, key) && !file.find(classes(), as_stored(classes().key, key), use)) return;
  }
}

}  // namespace mr::detail
