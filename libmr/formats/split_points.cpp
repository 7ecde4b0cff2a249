#include <boost/algorithm/hex.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value_from.hpp>
#include <boost/json/value_to.hpp>
#include <fmt/format.h>
#include <mr/detail/hash.hpp>
#include <mr/split_points.hpp>

#include "storage/input_files.hpp"
#include "storage/spool.hpp"

namespace mr::detail {
namespace {

namespace json = boost::json;

constexpr const char* kFormat = "libmr split points";
constexpr int kVersion = 1;

/// Keys are decoded without checks, so they have to be the bytes that were written.
std::string checksum_of(const std::vector<std::string>& hex_keys, const std::string& type) {
  return fmt::format("{:016x}", hash_bytes(fmt::format("{};{};{}", type, hex_keys.size(), fmt::join(hex_keys, ","))));
}

std::vector<std::string> parse(const std::string& text, const std::string& type) {
  const json::value file = json::parse(text);
  if (file.at("format") != kFormat) throw std::invalid_argument("format");
  if (file.at("version") != kVersion) throw Error("these split points are from a later version of libmr.");
  const auto stored_type = json::value_to<std::string>(file.at("key_type"));
  auto keys = json::value_to<std::vector<std::string>>(file.at("keys"));
  if (json::value_to<std::string>(file.at("checksum")) != checksum_of(keys, stored_type))
    throw std::invalid_argument("checksum");
  if (stored_type != type)
    throw Error(fmt::format("these split points are keys of type {}, not {}.", stored_type, type));
  for (std::string& key : keys) key = boost::algorithm::unhex(key);
  return keys;
}

}  // namespace

std::string format_split_points(const std::vector<std::string>& keys, const std::string& type) {
  std::vector<std::string> hex_keys = keys;
  for (std::string& key : hex_keys) key = boost::algorithm::hex_lower(key);
  return json::serialize(json::object{{"format", kFormat},
                                      {"version", kVersion},
                                      {"key_type", type},
                                      {"keys", json::value_from(hex_keys)},
                                      {"checksum", checksum_of(hex_keys, type)}});
}

std::vector<std::string> read_split_points(const std::string& path, const std::string& type) {
  const InputList files = list_input({path});
  constexpr std::uint64_t kLargestFile = 256 << 20;
  try {
    if (files.size() != 1 || files[0].version.size > kLargestFile) throw std::invalid_argument("files");
    std::string text;
    Pulse never_cancelled;
    read_stored(files[0], never_cancelled, [&text](std::string_view bytes) { text += bytes; });
    return parse(text, type);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", path, error.what()));
  } catch (const std::exception&) {
    throw Error(fmt::format("{}: this is not what write_split_points writes, or it is damaged.", path));
  }
}

}  // namespace mr::detail
