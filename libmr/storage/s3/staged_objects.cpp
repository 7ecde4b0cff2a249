#include "storage/s3/staged_objects.hpp"

#include <fmt/core.h>

#include "process/console.hpp"
#include "process/owner.hpp"
#include "storage/existing_output.hpp"
#include "storage/s3/workspace.hpp"

namespace mr::detail::s3 {
namespace {

constexpr const char* kSignOfLife = "/alive";
/// A driver may be suspended over a weekend.
constexpr std::chrono::hours kWorkspaceTerm(7 * 24);

/// One that holds something, so that the name cannot stand for a directory.
bool is_object(const Client& client, const std::string& path) try {
  const std::optional<ObjectFacts> object = client.head(path);
  return object && object->version.size != 0;
} catch (const Refusal&) {
  // A policy for bucket/out/* does not cover bucket/out.
  return false;
}

}  // namespace

StagedObjects::StagedObjects(std::string directory, IfExists if_exists, const JobInputs& inputs)
    : name_(std::move(directory)),
      if_exists_(if_exists),
      workspace_(root_ + std::string(kWorkspacePrefix) + owned_name()),
      life_(workspace_ + kSignOfLife, kWorkspaceTerm) {
  CommitLock::settle(root_);
  if (!replaceable_files().empty())
    check_holds_no_input(name_, inputs, [this](const InputFile& input) { return input.name.starts_with(root_); });
  // Also shows, before any work, that the output can be written.
  life_.begin();
  guard_.emplace([this] { clean_up(); });
}

StagedObjects::~StagedObjects() { clean_up(); }

PagedList<std::string> StagedObjects::replaceable_files() const {
  const Client client;
  if (std::ranges::count(root_, '/') > 3 && is_object(client, target()))
    check_may_replace(name_, if_exists_, [](const VisitName& /*visit*/) { return false; });
  PagedList<std::string> files;
  // A wrong name may hold millions of objects, and the first one settles it.
  for_each_file_of_output(client, root_, [&](const std::string& file) {
    check_may_replace_file(name_, if_exists_, file.substr(root_.size()));
    files.push_back(file);
  });
  if (files.empty()) return files;
  check_may_replace(name_, if_exists_, [&](const VisitName& visit) {
    for (const std::string& file : files) visit(file.substr(root_.size()));
    return true;
  });
  return files;
}

void StagedObjects::commit(const std::string& file, const std::string& part) {
  parts_.push_back({root_ + part, workspace_ + "/" + file});
}

StagedObjects::Part StagedObjects::prepared(const Client& client, Part part) const {
  part.upload = read_note(client, part.note);
  if (part.upload.path == part.path) return part;
  if (part.upload.path != part.note + std::string(kUnnamedSuffix))
    throw Error(fmt::format("{}: a task wrote {} in place of {}.", name_, part.upload.path, part.path));
  client.complete(part.upload);
  return part;
}

void StagedObjects::seal() {
  const Client client;
  PagedList<Part> ready;
  std::mutex mutex;
  for_each_at_once(parts_, [&](const Part& part) {
    const Part with_upload = prepared(client, part);
    const std::scoped_lock lock(mutex);
    ready.push_back(with_upload);
  });
  parts_ = std::move(ready);
  parts_.sort([](const Part& a, const Part& b) { return a.path < b.path; });
  for (std::size_t index = 1; index < parts_.size(); ++index) {
    if (const std::string path = parts_[index].path; path == parts_[index - 1].path)
      throw Error(fmt::format("{}: two tasks wrote {}.", name_, path.substr(root_.size())));
  }
  lock_.acquire();
  old_files_ = replaceable_files();
  lock_.back_up(old_files_, workspace_);
}

bool StagedObjects::has_part(const std::string& path) const {
  const std::size_t index =
      parts_.partition_point(0, parts_.size(), [&](const Part& part) { return part.path < path; });
  return index != parts_.size() && parts_[index].path == path;
}

void StagedObjects::publish() {
  const Client client;
  const std::string marker = root_ + kSuccessMarker;
  state_ = State::replacing;
  lock_.open_journal(workspace_);
  lock_.check();
  if (!old_files_.empty()) client.remove(marker);
  for_each_at_once(parts_, [&](const Part& part) {
    lock_.check();
    part.upload.path == part.path ? client.complete(part.upload) : client.copy(part.upload.path, part.path);
  });
  for_each_at_once(old_files_, [&](const std::string& file) {
    lock_.check();
    if (file != marker && !has_part(file)) client.remove(file);
  });
  // On AWS, an upload that was begun later or a deletion can win over one that was completed with success.
  for_each_at_once(parts_, [&](const Part& part) {
    const std::optional<ObjectFacts> object = client.head(part.path);
    if (!object || object->mark != part.upload.mark || object->version.size != part.upload.size)
      throw PlacedError(part.path +
                        ": this is not what the job has uploaded.\nDoes something else write to this output?");
  });
  lock_.check();
  state_ = State::marking;
  client.put(marker, {});
  state_ = State::published;
}

void StagedObjects::retract() noexcept try {
  const State reached = std::exchange(state_, state_ == State::staged ? State::staged : State::replacing);
  if (reached == State::staged) return;
  if (lock_.is_held()) {
    if (reached != State::replacing) Client().remove(root_ + kSuccessMarker);
    lock_.close_journal();
  } else {
    lock_.acquire();
  }
  state_ = State::staged;
} catch (const std::exception& error) {
  report(
      fmt::format("Note: {} may be half written. The next job that reads or writes it puts back what was there. {}\n",
                  name_, error.what()));
}

/// Removes the workspaces of jobs that were killed.
void StagedObjects::sweep(const Client& client) const {
  const std::string prefix = root_ + std::string(kWorkspacePrefix);
  std::vector<std::string> others;
  client.list(prefix, Client::Depth::one_level, [&](const StoreEntry& entry) {
    if (entry.kind == StoreEntry::Kind::directory && entry.path != workspace_ + "/")
      others.push_back(entry.path.substr(0, entry.path.size() - 1));
  });
  for (const std::string& other : others) {
    const Owner owner = owner_of(other.substr(prefix.size()));
    const std::optional<ObjectFacts> sign = client.head(other + kSignOfLife);
    if (owner == Owner::gone || !sign || (owner != Owner::alive && sign->age > kWorkspaceTerm))
      remove_workspace(client, other);
  }
}

void StagedObjects::clean_up() noexcept try {
  life_.stop_renewing();
  // After a failure, S3 itself may be what has failed.
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(state_ == State::published ? 600 : 30);
  const Client client([end] { return std::chrono::steady_clock::now() > end; });
  if (state_ == State::published && lock_.is_held()) {
    lock_.close_journal();
    sweep(client);
  }
  lock_.release(client);
  if (state_ != State::replacing) remove_workspace(client, workspace_);
} catch (const std::exception&) {
  // The next job that publishes this output tries again.
}

}  // namespace mr::detail::s3
