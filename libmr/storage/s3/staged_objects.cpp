#include "storage/s3/staged_objects.hpp"

#include <fmt/core.h>

#include <future>

#include "encoding/random_token.hpp"
#include "storage/existing_output.hpp"
#include "storage/s3/object_writer.hpp"

namespace mr::detail::s3 {
namespace {

/// A request spends its time waiting, so many are made at once. After a failure no more begin.
template <class Items, class Use>
void for_each_at_once(Items& items, Use use) {
  constexpr std::size_t kThreads = 16;
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> threads(std::min(kThreads, items.size()));
  for (std::future<void>& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      try {
        for (std::size_t index = 0; (index = next++) < items.size();) use(items[index]);
      } catch (...) {
        next = items.size();
        throw;
      }
    });
  }
  for (std::future<void>& thread : threads) thread.get();
}

}  // namespace

StagedObjects::StagedObjects(std::string directory, IfExists if_exists,
                             const std::vector<std::vector<InputFile>>& inputs)
    : name_(std::move(directory)),
      if_exists_(if_exists),
      workspace_(root_ + std::string(kWorkspacePrefix) + random_token()) {
  if (!replaceable_files().empty())
    check_holds_no_input(name_, inputs, [this](const InputFile& input) { return input.name.starts_with(root_); });
  // Also shows, before any work, that the output can be written.
  Client().put(workspace_ + "/begun" + std::string(kUnnamedSuffix), {});
  guard_.emplace([this] { clean_up(); });
}

std::vector<std::string> StagedObjects::replaceable_files() const {
  const Client client;
  const std::string workspaces = root_ + std::string(kWorkspacePrefix);
  const auto files_among = [&](const std::vector<StoreEntry>& entries, bool takes_directories) {
    std::vector<std::string> files;
    for (const StoreEntry& entry : entries) {
      if (entry.path != root_ && !entry.path.starts_with(workspaces) &&
          (takes_directories || entry.kind == StoreEntry::Kind::file))
        files.push_back(entry.path.substr(root_.size()));
    }
    return files;
  };
  constexpr int kFirstPage = 1000;
  const bool has_files = !files_among(client.list(root_, Client::Depth::one_level, kFirstPage), true).empty();
  const bool is_object = std::ranges::count(root_, '/') > 3 && client.head(target());
  std::vector<std::string> files;
  if (!has_files && !is_object) return files;
  check_may_replace(name_, if_exists_, [&]() -> std::optional<std::vector<std::string>> {
    if (is_object) return std::nullopt;
    return files = files_among(client.list(root_, Client::Depth::all), false);
  });
  return files;
}

void StagedObjects::commit(const std::string& file, const std::string& part) {
  if (!paths_.insert(root_ + part).second) throw Error(fmt::format("{}: two tasks wrote {}.", name_, part));
  parts_.push_back({workspace_ + "/" + file, root_ + part});
}

void StagedObjects::prepare(const Client& client, Part& part) const {
  part.upload = read_note(client, part.note);
  if (part.upload.path == part.path) return;
  const std::string unnamed = part.note + std::string(kUnnamedSuffix);
  if (part.upload.path != unnamed)
    throw Error(fmt::format("{}: a task wrote {} in place of {}.", name_, part.upload.path, part.path));
  client.complete(part.upload, IfExists::replace);
  part.upload = client.begin_upload(part.path);
  write_note(client, part.note, part.upload);
  client.copy_into(part.upload, unnamed);
}

void StagedObjects::seal() {
  const Client client;
  for_each_at_once(parts_, [&](Part& part) { prepare(client, part); });
  old_files_ = replaceable_files();
}

void StagedObjects::publish() {
  const Client client;
  if (!old_files_.empty()) client.remove(root_ + kSuccessMarker);
  for_each_at_once(parts_, [&](Part& part) {
    client.complete(part.upload, old_files_.empty() ? IfExists::refuse : IfExists::replace);
    part.is_complete = true;
  });
  for_each_at_once(old_files_, [&](const std::string& file) {
    if (!paths_.contains(root_ + file)) client.remove(root_ + file);
  });
  may_have_marker_ = true;
  client.put(root_ + kSuccessMarker, {});
  is_published_ = true;
}

/// What has taken the place of an old output stays, since that is gone.
void StagedObjects::retract() noexcept try {
  const Client client;
  is_published_ = false;
  if (may_have_marker_) client.remove(root_ + kSuccessMarker);
  if (!old_files_.empty()) return;
  for_each_at_once(parts_, [&](const Part& part) {
    if (part.is_complete) client.remove(part.path);
  });
} catch (const std::exception&) {
  // Without _SUCCESS, it is no output.
}

/// Once the output is there, the workspaces of jobs that were killed go too.
void StagedObjects::clean_up() const noexcept try {
  // After a failure, S3 itself may be what has failed.
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(is_published_ ? 600 : 30);
  const Client client([end] { return std::chrono::steady_clock::now() > end; });
  std::set<std::string_view> completed;
  for (std::size_t i = 0; is_published_ && i < parts_.size(); ++i) completed.insert(parts_[i].note);
  const std::string prefix = is_published_ ? root_ + std::string(kWorkspacePrefix) : workspace_ + "/";
  const auto remove = [&](const StoreEntry& entry) {
    try {
      if (!entry.path.ends_with(kUnnamedSuffix) && !completed.contains(entry.path)) {
        if (const Upload upload = read_note(client, entry.path); upload.path.starts_with(root_)) client.abort(upload);
      }
      client.remove(entry.path);
    } catch (const Error&) {
      // The others still go.
    }
  };
  // Tasks that have not yet learned of the end may begin further uploads.
  constexpr int kMostRounds = 5;
  std::vector<StoreEntry> left;
  for (int round = 0; round < kMostRounds && !(left = client.list(prefix, Client::Depth::all)).empty(); ++round)
    for_each_at_once(left, remove);
} catch (const std::exception&) {
  // The next job that publishes this output tries again.
}

}  // namespace mr::detail::s3
