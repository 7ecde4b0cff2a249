#include "storage/spool.hpp"

#include <boost/filesystem/operations.hpp>
#include <fmt/core.h>
#include <unistd.h>

#include <map>

#include "storage/store.hpp"

namespace mr::detail {
namespace {

namespace fs = boost::filesystem;

/// A path such as /dev/stdin means another file in each process.
void make_path_absolute(InputFile& file) {
  if (is_in_s3(file.path)) return;
  file.path = fs::absolute(file.path).string();
  if (file.is_stream || !(file.path.starts_with("/dev/") || file.path.starts_with("/proc/"))) return;
  boost::system::error_code nameless;
  const fs::path real = fs::canonical(file.path, nameless);
  file.is_stream = nameless.failed();
  if (!nameless) file.path = real.string();
}

}  // namespace

void read_stored(const InputFile& file, Pulse& pulse, const std::function<void(std::string_view)>& use) {
  const std::unique_ptr<FileReader> reader = store_of(file.path).open(file, pulse, {.bytes = 24 << 20});
  std::vector<char> buffer(256 << 10);
  for (std::uint64_t at = 0; const std::size_t count = reader->read_at(at, buffer); at += count)
    use({buffer.data(), count});
}

void copy_stored(const InputFile& file, Pulse& pulse, const File& copy) {
  std::uint64_t size = 0;
  read_stored(file, pulse,
              [&](std::string_view bytes) { copy.write_at(std::exchange(size, size + bytes.size()), bytes); });
}

MakeSpool spool_in(const std::string& scratch_directory) {
  return [scratch_directory] {
    File file = File::anonymous(scratch_directory);
    std::string path = fmt::format("/proc/{}/fd/{}", getpid(), file.descriptor());
    return Spool{std::move(file), std::move(path)};
  };
}

std::vector<Spool> prepare_inputs(std::vector<InputList>& inputs, Readers readers, const MakeSpool& make_spool,
                                  Pulse& pulse) {
  using Use = std::pair<InputList*, std::size_t>;
  std::map<std::pair<dev_t, ino_t>, std::vector<Use>> streams;
  for (InputList& files : inputs) {
    for (std::size_t index = 0; index < files.size(); ++index) {
      InputFile file = files[index];
      if (readers == Readers::other_processes) {
        make_path_absolute(file);
        files.set(index, file);
      }
      if (!file.is_stream) continue;
      struct stat status {};
      if (stat(file.path.c_str(), &status) != 0) fail_io(file.name, "read the input");
      streams[{status.st_dev, status.st_ino}].emplace_back(&files, index);
    }
  }
  std::vector<Spool> copies;
  for (const auto& [identity, uses] : streams) {
    if (uses.size() == 1 && readers == Readers::this_process) continue;
    const Spool& copy = copies.emplace_back(make_spool());
    copy_stored((*uses.front().first)[uses.front().second], pulse, copy.file);
    if (readers == Readers::other_processes) copy.file.sync();
    for (const auto& [files, index] : uses) {
      InputFile file = (*files)[index];
      file.path = copy.path;
      file.is_stream = false;
      file.version = copy.file.version();
      files->set(index, file);
    }
  }
  return copies;
}

}  // namespace mr::detail
