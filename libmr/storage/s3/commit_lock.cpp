#include "storage/s3/commit_lock.hpp"

#include "encoding/random_token.hpp"
#include "process/owner.hpp"
#include "storage/existing_output.hpp"
#include "storage/s3/workspace.hpp"

namespace mr::detail::s3 {
namespace {

// One listing shows them all.
constexpr const char* kCommitPrefix = "_mr-staging-commit-";
constexpr const char* kClaimPrefix = "_mr-staging-commit-by-";
constexpr const char* kJournal = "_mr-staging-commit-journal";
constexpr const char* kBackups = "/old/";
constexpr std::chrono::seconds kClaimTerm(60);

struct CommitState {
  bool has_journal = false;
  bool has_live_claim = false;
  std::vector<std::string> dead_claims;
};

CommitState commit_state(const Client& client, const std::string& root, const std::string& own_claim = {}) {
  CommitState state;
  const std::string claims = root + kClaimPrefix;
  client.list(root + kCommitPrefix, Client::Depth::all, [&](const StoreEntry& entry) {
    state.has_journal = state.has_journal || entry.path == root + kJournal;
    if (!entry.path.starts_with(claims) || entry.path == own_claim) return;
    const std::optional<ObjectFacts> claim = client.head(entry.path);
    if (!claim) return;
    const bool is_dead = claim->age > kClaimTerm || owner_of(entry.path.substr(claims.size())) == Owner::gone;
    is_dead ? state.dead_claims.push_back(entry.path) : static_cast<void>(state.has_live_claim = true);
  });
  return state;
}

CommitState await_no_live_claim(const Client& client, const std::string& root) {
  CommitState state;
  while ((state = commit_state(client, root)).has_live_claim)
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
  return state;
}

}  // namespace

CommitLock::CommitLock(std::string root)
    : root_(std::move(root)), claim_(root_ + kClaimPrefix + owned_name(), kClaimTerm) {}

void CommitLock::acquire() {
  const Client client;
  for (is_acquired_ = false; !is_acquired_;) {
    has_claimed_ = true;
    claim_.begin();
    const CommitState state = commit_state(client, root_, claim_.path());
    is_acquired_ = !state.has_live_claim;
    if (is_acquired_) {
      // That job can no longer succeed, wherever it runs.
      if (const auto workspace = state.has_journal ? close_journal() : std::nullopt)
        remove_workspace(client, *workspace);
      for (const std::string& claim : state.dead_claims) client.remove(claim);
    } else {
      release(client);
      // Two that have seen each other must not come back together.
      std::this_thread::sleep_for(std::chrono::milliseconds(random_bits() % 500));
      await_no_live_claim(client, root_);
    }
  }
}

void CommitLock::check() const {
  if (!is_held())
    throw PlacedError(root_ +
                      ": the job was out of touch with S3 for so long that another may be replacing this output.");
}

void CommitLock::release(const Client& client) {
  claim_.stop_renewing();
  if (has_claimed_) client.remove(claim_.path());
  has_claimed_ = false;
}

void CommitLock::back_up(const PagedList<std::string>& files, const std::string& workspace) const {
  const Client client;
  for_each_at_once(
      files, [&](const std::string& file) { client.copy(file, workspace + kBackups + file.substr(root_.size())); });
}

void CommitLock::open_journal(const std::string& workspace) const {
  check();
  Client().put(root_ + kJournal, workspace.substr(root_.size()));
}

std::optional<std::string> CommitLock::close_journal() const {
  const Client client;
  if (!client.head(root_ + kJournal)) return std::nullopt;
  const std::string name = client.get(root_ + kJournal);
  if (!name.starts_with(kWorkspacePrefix) || name.find('/') != std::string::npos)
    throw PlacedError(root_ + kJournal + " is damaged.");
  if (!client.head(root_ + kSuccessMarker)) roll_back(client, root_ + name);
  check();
  client.remove(root_ + kJournal);
  return root_ + name;
}

/// Any step may be repeated.
void CommitLock::roll_back(const Client& client, const std::string& workspace) const {
  // So that no request that is still on its way completes one.
  abort_uploads(client, workspace);
  PagedList<std::string> files;
  for_each_file_of_output(client, root_, [&](const std::string& file) { files.push_back(file); });
  for_each_at_once(files, [&](const std::string& file) {
    const std::optional<ObjectFacts> object = client.head(file);
    check();
    if (object && is_marked_by(*object, workspace)) client.remove(file);
  });
  const std::string backups = workspace + kBackups;
  const auto restore = [&](const std::string& name) {
    if (client.head(root_ + name)) return;
    check();
    client.copy(backups + name, root_ + name);
  };
  PagedList<std::string> names;
  bool has_marker = false;
  client.list(backups, Client::Depth::all, [&](const StoreEntry& entry) {
    const std::string name = entry.path.substr(backups.size());
    has_marker = has_marker || name == kSuccessMarker;
    if (name != kSuccessMarker && entry.kind == StoreEntry::Kind::file) names.push_back(name);
  });
  for_each_at_once(names, restore);
  if (has_marker) restore(kSuccessMarker);
}

void CommitLock::settle(const std::string& root) {
  const Client client;
  try {
    if (!client.first_with(root + kCommitPrefix)) return;
  } catch (const Refusal&) {
    // A policy may keep a job from listing what lies above its own paths.
    return;
  }
  if (!await_no_live_claim(client, root).has_journal || client.head(root + kSuccessMarker)) return;
  CommitLock lock(root);
  try {
    lock.acquire();
  } catch (const Refusal& refusal) {
    throw PlacedError(
        fmt::format("{}: a job ended while it replaced this output, and the old one cannot be put back.\n{}", root,
                    refusal.what()));
  }
  lock.release(client);
}

}  // namespace mr::detail::s3
