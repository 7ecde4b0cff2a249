#include <boost/filesystem/operations.hpp>
#include <fmt/core.h>
#include <mr/map_files.hpp>

#include <charconv>
#include <deque>
#include <list>
#include <mutex>

#include "formats/hadoop/map_file.hpp"
#include "formats/hadoop/sequence_reader.hpp"
#include "formats/lone_task.hpp"
#include "task/failure.hpp"

namespace mr::detail {

namespace {

/// A lookup in user code must leave the task's input as the fast paths know it.
struct SameInputAfterwards {
  ~SameInputAfterwards() { current_input = before; }
  InputRange before = current_input;
};

}  // namespace

/// A file of data, and where its first record is.
struct OpenData {
  OpenData(const Split& data, LoneTask& task) : file(&data), reader(data, task, task.pulse, std::nullopt) {
    reader.open_next();
    first_record = reader.position();
  }

  const Split* file;
  SequenceReader reader;
  std::uint64_t first_record = 0;
};

/// Keeps the files of the process's last few lookups open, since opening one takes longer than a lookup. Thread-safe.
class IdleFiles {
 public:
  static IdleFiles& get() {
    static IdleFiles& instance = *new IdleFiles;  // A static MapFiles may go after it otherwise.
    return instance;
  }

  void close(const Split& file) {
    const std::scoped_lock lock(mutex_);
    files_.remove_if([&](const OpenData& open) { return open.file == &file; });
  }

  /// A list of one, or of none.
  std::list<OpenData> take(const Split& file) {
    std::list<OpenData> taken;
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(files_, &file, &OpenData::file);
    if (found != files_.end()) taken.splice(taken.end(), files_, found);
    return taken;
  }

  void give_back(std::list<OpenData> file) {
    constexpr std::size_t kMost = 64;
    const std::scoped_lock lock(mutex_);
    files_.splice(files_.begin(), file);
    if (files_.size() > kMost) files_.pop_back();
  }

 private:
  std::mutex mutex_;
  std::list<OpenData> files_;
};

/// Its index is read when it is first needed.
class MapFile {
 public:
  MapFile(const InputFile& data, LoneTask& task)
      : data_{{data}},
        index_file_{{file_at((boost::filesystem::path(data.path).parent_path() / "index").string())}},
        task_(task) {}
  ~MapFile() { IdleFiles::get().close(data_); }

  WritableClasses classes() {
    return naming(data_, [this] { return OpenData(data_, task_).reader.header().layout.classes; });
  }

  bool may_have(Writable key_class, const WritableValue& key) {
    std::call_once(has_claims_, [this] { naming(index_file_, [this] { load_claims(); }); });
    return std::ranges::all_of(
        claims_, [&](const Claim& claim) { return claim.partition_of(key_class, key, claim.parts) == claim.part; });
  }

  /// False once `use` has had enough.
  bool find(WritableClasses classes, const WritableValue& key, const std::function<bool(const WritableValue&)>& use) {
    std::call_once(has_index_, [&] { naming(index_file_, [&] { load_index(classes.key); }); });
    // An entry for the key itself may point past its first records.
    const auto next = std::ranges::partition_point(
        index_, [&](const IndexEntry& entry) { return read_writable(classes.key, entry.key) < key; });
    return naming(data_, [&] {
      std::list<OpenData> open = IdleFiles::get().take(data_);
      OpenData& data = open.empty() ? open.emplace_back(data_, task_) : open.front();
      check_classes(data.reader.header().layout.classes, classes);
      const auto from = next == index_.begin() ? data.first_record : std::prev(next)->offset;
      const auto to = next == index_.end() ? data_.front().file.version.size : next->offset;
      data.reader.seek(from, to - std::min(from, to));
      const bool wants_more = scan(data.reader, key, use);
      if (data.reader.is_cheap_to_keep()) IdleFiles::get().give_back(std::move(open));
      return wants_more;
    });
  }

 private:
  /// That all its keys have one partition.
  struct Claim {
    decltype(kPartitioners[0].second) partition_of;
    std::uint32_t part = 0;
    std::uint32_t parts = 0;
  };

  template <class Work>
  static std::invoke_result_t<Work> naming(const Split& file, Work work) try {
    const SameInputAfterwards guard;
    return work();
  } catch (...) {
    throw Error(current_failure([&] { return file.front().file.name; }).message);
  }

  static bool scan(SequenceReader& data, const WritableValue& key,
                   const std::function<bool(const WritableValue&)>& use) {
    for (std::span<const WritablePair> pairs; !(pairs = data.next_batch()).empty();) {
      if (pairs.back().key < key) continue;
      for (const WritablePair& pair : pairs) {
        if (pair.key > key) return true;
        if (pair.key == key && !use(pair.value)) return false;
      }
    }
    return true;
  }

  void load_claims() {
    const OpenData index(index_file_, task_);
    const Settings& metadata = index.reader.header().metadata;
    for (const auto& [name, partition_of] : kPartitioners) {
      const auto text = metadata.find(name);
      if (text == metadata.end()) continue;
      Claim claim{partition_of};
      const char* const end = text->second.data() + text->second.size();
      const char* const slash = std::from_chars(text->second.data(), end, claim.part).ptr;
      if (slash != end) std::from_chars(slash + 1, end, claim.parts);
      if (claim.parts != 0) claims_.push_back(claim);
    }
  }

  void load_index(Writable key_class) {
    index_.clear();
    OpenData index(index_file_, task_);
    check_classes(index.reader.header().layout.classes, {key_class, Writable::int64});
    for (std::span<const WritablePair> pairs; !(pairs = index.reader.next_batch()).empty();) {
      for (const WritablePair& pair : pairs) {
        IndexEntry& entry = index_.emplace_back();
        append_writable(entry.key, key_class, pair.key);
        entry.offset = static_cast<std::uint64_t>(std::get<std::int64_t>(pair.value));
        if (entry.offset >= data_.front().file.version.size) throw Error("it points past the end of its data.");
      }
    }
  }

  Split data_;
  Split index_file_;
  LoneTask& task_;
  std::once_flag has_claims_;
  std::vector<Claim> claims_;
  std::once_flag has_index_;
  std::vector<IndexEntry> index_;
};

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
