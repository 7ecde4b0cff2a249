#include "storage/s3/object_reader.hpp"
#include "storage/s3/object_writer.hpp"
#include "storage/s3/staged_objects.hpp"

namespace mr::detail {
namespace s3 {
namespace {

class S3Store final : public Store {
 public:
  /// Consoles and Hadoop make empty objects to stand for directories, with a closing slash or without.
  [[nodiscard]] std::optional<StoreEntry> find(const std::string& path) const override {
    const Client client;
    const bool is_bucket = std::ranges::count(as_directory(path), '/') == 3;
    const auto is_directory = [&] { return client.first_with(as_directory(path)) || is_bucket; };
    const StoreEntry directory{path, StoreEntry::Kind::directory};
    std::optional<ObjectFacts> object;
    try {
      if (!is_bucket && !path.ends_with('/')) object = client.head(path);
    } catch (const Refusal&) {
      // A policy for bucket/logs/* does not cover bucket/logs.
      if (is_directory()) return directory;
      throw;
    }
    try {
      if ((!object || object->version.size == 0) && is_directory()) return directory;
    } catch (const Refusal&) {
      if (!object) throw;
    }
    return object ? std::optional(StoreEntry{path, StoreEntry::Kind::file, object->version}) : std::nullopt;
  }

  void list(const std::string& directory, const NameFilter& filter, const VisitEntry& visit) const override {
    const std::string root = directory.ends_with('/') ? directory : directory + "/";
    settle(root);
    const std::string start = filter.pattern.substr(0, filter.pattern.find_first_of("*?[\\"));
    Client().list(root + start, Client::Depth::one_level, [&](StoreEntry entry) {
      if (entry.path == root || entry.path.ends_with("_$folder$")) return;
      const bool is_directory = entry.kind == StoreEntry::Kind::directory;
      if (is_directory) entry.path.pop_back();
      if ((is_directory || !filter.takes_only_directories) && filter.takes(entry.path.substr(root.size())))
        visit(entry);
    });
  }

  void settle(const std::string& directory) const override { CommitLock::settle(directory); }

  [[nodiscard]] std::unique_ptr<FileReader> open(const InputFile& input, Pulse& pulse, ReadAhead ahead) const override {
    return std::make_unique<ObjectReader>(input, pulse, ahead);
  }
  [[nodiscard]] std::unique_ptr<NewFile> create(const NewFileSpec& file, Pulse& pulse) const override {
    return create_object(file, pulse);
  }
  [[nodiscard]] std::unique_ptr<StagedOutput> stage(const std::string& directory, IfExists if_exists,
                                                    const JobInputs& inputs) const override {
    return std::make_unique<StagedObjects>(directory, if_exists, inputs);
  }
};

}  // namespace
}  // namespace s3

const Store& s3_store() {
  static const s3::S3Store store;
  return store;
}

}  // namespace mr::detail
