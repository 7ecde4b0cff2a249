/// A job's workspace is a hidden directory within its output. A task uploads each file under its final key, and does
/// not complete it. What lies at the file's path in the workspace is a note of that upload, from which the driver
/// completes or aborts it.
#pragma once

#include <atomic>
#include <future>

#include "storage/s3/client.hpp"

namespace mr::detail::s3 {

inline constexpr std::string_view kWorkspacePrefix = "_mr-staging-";
/// A file whose final name is not known yet is uploaded beside its note, and copied later.
inline constexpr std::string_view kUnnamedSuffix = ".unnamed";

void write_note(const Client& client, const std::string& path, const Upload& upload);
Upload read_note(const Client& client, const std::string& path);

/// For an upload whose note has that path.
std::string new_mark(const std::string& note);
/// True if the workspace's job has written the object.
bool is_marked_by(const ObjectFacts& object, const std::string& workspace);

/// The output's own objects, by their whole paths.
void for_each_file_of_output(const Client& client, const std::string& root,
                             const std::function<void(const std::string&)>& visit);

/// `workspace` has no closing slash.
void abort_uploads(const Client& client, const std::string& workspace);
void remove_workspace(const Client& client, const std::string& workspace);

/// A request spends its time waiting, so many are made at once. After a failure no more begin.
template <class Item, class Use>
void for_each_at_once(const PagedList<Item>& items, Use use) {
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

}  // namespace mr::detail::s3
