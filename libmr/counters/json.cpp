#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <mr/counters.hpp>

#include "encoding/json_text.hpp"

namespace mr {

std::string Counters::to_json() const {
  boost::json::object json;
  for (const auto& [group, counters] : groups_) {
    boost::json::object& values = json[detail::json_text(group)].emplace_object();
    for (const auto& [name, value] : counters) values[detail::json_text(name)] = value;
  }
  return boost::json::serialize(json);
}

}  // namespace mr
