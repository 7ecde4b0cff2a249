#include "side_data/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <boost/filesystem/operations.hpp>
#include <fcntl.h>
#include <fmt/core.h>
#include <mr/detail/text_format.hpp>

#include <algorithm>
#include <memory>

#include "process/shared_library.hpp"
#include "storage/file.hpp"

namespace mr::detail {
namespace {

namespace fs = boost::filesystem;

constexpr std::size_t kMaxEntries = 500'000;
constexpr std::uint64_t kAlwaysAllowed = 256 << 20;
constexpr std::uint64_t kMaxRatio = 100;

struct Libarchive {
  const SharedLibrary library{"libarchive.so.13", "an archive", "libarchive13"};
  MR_LIBRARY_FUNCTION(archive_, entry_filetype);
  MR_LIBRARY_FUNCTION(archive_, entry_hardlink);
  MR_LIBRARY_FUNCTION(archive_, entry_pathname);
  MR_LIBRARY_FUNCTION(archive_, entry_perm);
  MR_LIBRARY_FUNCTION(archive_, entry_size);
  MR_LIBRARY_FUNCTION(archive_, entry_symlink);
  MR_LIBRARY_FUNCTION(archive_, error_string);
  MR_LIBRARY_FUNCTION(archive_, read_data);
  MR_LIBRARY_FUNCTION(archive_, read_free);
  MR_LIBRARY_FUNCTION(archive_, read_new);
  MR_LIBRARY_FUNCTION(archive_, read_next_header);
  MR_LIBRARY_FUNCTION(archive_, read_open_filename);
  MR_LIBRARY_FUNCTION(archive_, read_support_filter_gzip);
  MR_LIBRARY_FUNCTION(archive_, read_support_format_tar);
  MR_LIBRARY_FUNCTION(archive_, read_support_format_zip);
};

class Unpacker {
 public:
  Unpacker(const fs::path& file, const fs::path& into, const std::string& name)
      : name_(name), limit_(kAlwaysAllowed + kMaxRatio * fs::file_size(file)) {
    fs::create_directory(into);
    root_ = fs::canonical(into);
    api_.read_support_filter_gzip(reader_.get());
    api_.read_support_format_tar(reader_.get());
    api_.read_support_format_zip(reader_.get());
    check(api_.read_open_filename(reader_.get(), file.c_str(), buffer_.size()));
  }

  std::uint64_t run() {
    archive_entry* entry = nullptr;
    for (std::size_t count = 1; check(api_.read_next_header(reader_.get(), &entry)) != ARCHIVE_EOF; ++count) {
      if (count > kMaxEntries) refuse(fmt::format("has more than {} entries", kMaxEntries));
      add(entry);
    }
    // Links come last, so that no file is written through one. A relative one means nothing outside of the folder. An
    // absolute one names a file of the host, as that of a virtual environment names its Python.
    const auto absolute =
        std::stable_partition(links_.begin(), links_.end(), [](const Link& link) { return link.second.is_relative(); });
    const std::span relative(links_.begin(), absolute);
    make_links(relative);
    for (const auto& [link, target] : relative) check_inside(link.parent_path() / target, link);
    make_links({absolute, links_.end()});
    return size_;
  }

 private:
  using Link = std::pair<fs::path, fs::path>;

  void make_links(std::span<const Link> links) const {
    for (const auto& [link, target] : links) {
      check_inside(link.parent_path(), link);
      fs::create_directories(link.parent_path());
      fs::create_symlink(target, link);
    }
  }

  [[noreturn]] void refuse(const std::string& reason) const {
    throw Error(fmt::format("{}: the archive {}.", name_, reason));
  }

  template <class Status>
  Status check(Status status) const {
    const char* const cause = api_.error_string(reader_.get());
    if (status < ARCHIVE_WARN) refuse(fmt::format("cannot be read: {}", cause != nullptr ? cause : "it is damaged"));
    return status;
  }

  void check_inside(const fs::path& path, const fs::path& entry) const {
    if ((fs::weakly_canonical(path).string() + "/").starts_with(root_.string() + "/")) return;
    refuse(fmt::format("has the link {}, which leads outside its folder",
                       detail::in_quotes(entry.lexically_relative(root_).string())));
  }

  [[nodiscard]] fs::path inside(const char* entry) const {
    if (entry == nullptr) refuse("has an entry whose name cannot be read");
    const fs::path path(entry);
    if (path.is_absolute() || std::find(path.begin(), path.end(), "..") != path.end()) {
      refuse(fmt::format("has the entry {}, which leads outside its folder", detail::in_quotes(entry)));
    }
    return root_ / path;
  }

  void add(archive_entry* entry) {
    const fs::path path = inside(api_.entry_pathname(entry));
    if (const char* const target = api_.entry_symlink(entry)) {
      links_.emplace_back(path, target);
      return;
    }
    const bool is_directory = api_.entry_filetype(entry) == AE_IFDIR;
    fs::create_directories(is_directory ? path : path.parent_path());
    if (is_directory) return;
    fs::remove(path);  // A later entry replaces an earlier one.
    if (const char* const original = api_.entry_hardlink(entry)) return fs::create_hard_link(inside(original), path);
    if (api_.entry_filetype(entry) != AE_IFREG)
      refuse(fmt::format("has the entry {}, which is no file", detail::in_quotes(api_.entry_pathname(entry))));
    write_file(entry, path);
  }

  void write_file(archive_entry* entry, const fs::path& path) {
    const auto check_size = [this](std::uint64_t more) {
      if (more > limit_ - size_) refuse(fmt::format("expands past its limit of {} bytes", limit_));
    };
    check_size(static_cast<std::uint64_t>(api_.entry_size(entry)));
    const File file(path.string(), O_WRONLY | O_CREAT | O_EXCL, name_);
    for (std::uint64_t offset = 0;
         const la_ssize_t count = api_.read_data(reader_.get(), buffer_.data(), buffer_.size());) {
      // Here even a warning means bad data.
      const auto size = static_cast<std::size_t>(check(count < 0 ? ARCHIVE_FATAL : count));
      check_size(size);
      file.write_at(offset, {buffer_.data(), size});
      offset += size;
      size_ += size;
    }
    fchmod(file.descriptor(), (api_.entry_perm(entry) & S_IXUSR) != 0 ? 0555 : 0444);
  }

  const Libarchive api_;
  const std::string& name_;
  std::uint64_t limit_;
  fs::path root_;
  std::unique_ptr<archive, int (*)(archive*)> reader_{api_.read_new(), api_.read_free};
  std::vector<char> buffer_ = std::vector<char>(64 << 10);
  std::vector<Link> links_;
  std::uint64_t size_ = 0;
};

}  // namespace

std::uint64_t unpack_archive(const fs::path& archive, const fs::path& into, const std::string& name) try {
  // Names in a zip are converted to the thread's locale, and the "C" one cannot hold most.
  const std::unique_ptr<std::remove_pointer_t<locale_t>, void (*)(locale_t)> utf8(
      newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr), freelocale);
  const std::unique_ptr<std::remove_pointer_t<locale_t>, locale_t (*)(locale_t)> restore(uselocale(utf8.get()),
                                                                                         uselocale);
  return Unpacker(archive, into, name).run();
} catch (const fs::filesystem_error& error) {
  throw Error(fmt::format("{}: the archive cannot be unpacked: {}.", name, error.code().message()));
}

}  // namespace mr::detail
