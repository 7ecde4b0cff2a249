#include "storage/s3/workspace.hpp"

#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>

#include "encoding/random_token.hpp"

namespace mr::detail::s3 {
namespace {

std::string workspace_name_in(const std::string& path) {
  const std::size_t start = path.rfind(kWorkspacePrefix) + kWorkspacePrefix.size();
  return path.substr(start, path.find('/', start) - start);
}

PagedList<std::string> objects_under(const Client& client, const std::string& prefix) {
  PagedList<std::string> paths;
  client.list(prefix, Client::Depth::all, [&](const StoreEntry& entry) { paths.push_back(entry.path); });
  return paths;
}

void abort_noted_upload(const Client& client, const std::string& workspace, const std::string& path) try {
  if (!path.starts_with(workspace + "/attempt-") || path.ends_with(kUnnamedSuffix)) return;
  const Upload upload = read_note(client, path);
  if (upload.path.starts_with(workspace.substr(0, workspace.rfind('/') + 1))) client.abort(upload);
} catch (const Refusal& refusal) {
  if (refusal.status != 404) throw;
}

}  // namespace

void write_note(const Client& client, const std::string& path, const Upload& upload) {
  std::vector<std::string> fields{upload.path, upload.id, upload.mark, std::to_string(upload.size)};
  fields.insert(fields.end(), upload.parts.begin(), upload.parts.end());
  fields.emplace_back("end");
  client.put(path, fmt::format("{}", fmt::join(fields, std::string_view("\0", 1))));
}

Upload read_note(const Client& client, const std::string& path) {
  const std::string note = client.get(path);
  std::vector<std::string> fields;
  if (boost::split(fields, note, [](char c) { return c == 0; }).size() < 5 || fields.back() != "end")
    throw PlacedError(path + " is damaged.");
  return {fields[0],
          fields[1],
          fields[2],
          std::strtoull(fields[3].c_str(), nullptr, 10),
          {fields.begin() + 4, fields.end() - 1}};
}

std::string new_mark(const std::string& note) { return workspace_name_in(note) + "." + random_token(); }

bool is_marked_by(const ObjectFacts& object, const std::string& workspace) {
  return object.mark.starts_with(workspace_name_in(workspace) + ".");
}

void for_each_file_of_output(const Client& client, const std::string& root,
                             const std::function<void(const std::string&)>& visit) {
  const std::string hidden = root + std::string(kWorkspacePrefix);
  client.list(root, Client::Depth::all, [&](const StoreEntry& entry) {
    if (entry.kind == StoreEntry::Kind::file && !entry.path.starts_with(hidden)) visit(entry.path);
  });
}

void abort_uploads(const Client& client, const std::string& workspace) {
  for_each_at_once(objects_under(client, workspace + "/"),
                   [&](const std::string& path) { abort_noted_upload(client, workspace, path); });
}

void remove_workspace(const Client& client, const std::string& workspace) {
  // Tasks that have not yet learned of the end may begin further uploads.
  constexpr int kMostRounds = 5;
  PagedList<std::string> left;
  for (int round = 0; round < kMostRounds && !(left = objects_under(client, workspace + "/")).empty(); ++round) {
    for_each_at_once(left, [&](const std::string& path) {
      try {
        abort_noted_upload(client, workspace, path);
        client.remove(path);
      } catch (const Error&) {
        // The others still go.
      }
    });
  }
}

}  // namespace mr::detail::s3
