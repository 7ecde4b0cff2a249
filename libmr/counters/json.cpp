#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fmt/format.h>
#include <kj/encoding.h>
#include <mr/counters.hpp>

namespace mr {
namespace {

/// JSON cannot hold bytes that are no UTF-8, so such a name is written as a C string literal.
std::string json_name(const std::string& name) {
  return kj::encodeUtf32({name.data(), name.size()}).hadErrors ? fmt::format("{:?}", name) : name;
}

}  // namespace

std::string Counters::to_json() const {
  boost::json::object json;
  for (const auto& [group, counters] : groups_) {
    boost::json::object& values = json[json_name(group)].emplace_object();
    for (const auto& [name, value] : counters) values[json_name(name)] = value;
  }
  return boost::json::serialize(json);
}

}  // namespace mr
