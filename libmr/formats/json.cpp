#include "formats/json.hpp"

#include <fmt/format.h>
#include <mr/error.hpp>
#include <simdjson.h>

#include <algorithm>
#include <forward_list>

#include "encoding/random_token.hpp"

namespace mr::detail {
namespace {

namespace dom = simdjson::dom;

static_assert(simdjson::SIMDJSON_PADDING <= kPadding);

class JsonReader final : public JsonSource {
 public:
  JsonReader(BatchSource<std::string_view>& lines, std::vector<std::string> fields)
      : lines_(lines), fields_(std::move(fields)), values_(fields_.size()) {
    for (std::string& name : fields_) name.reserve(name.size() + sizeof(std::uint64_t));
  }

  std::span<const std::string_view> next_batch() override {
    const std::span<const std::string_view> lines = lines_.next_batch();
    kept_text_.clear();
    current_input = {};
    objects_.clear();
    next_object_ = 0;
    if (lines.size() > 1 && !parse_together(lines)) objects_.clear();
    return lines;
  }

  std::span<const JsonValue> parse(std::string_view line) override {
    if (is_blank(line)) return {};
    const dom::element* root = &lone_object_;
    if (!objects_.empty()) {
      root = &objects_[next_object_++];
    } else if (const simdjson::error_code error = parser_.parse(line.data(), line.size(), false).get(lone_object_)) {
      throw Error(fmt::format("{} is not valid JSON: {}\nEach line has to hold one whole object.",
                              detail::in_quotes(line), simdjson::error_message(error)));
    }
    dom::object object;
    if (root->get(object) != simdjson::SUCCESS)
      throw Error(fmt::format("{} is not a JSON object.\nTo make JSON Lines of an array, use jq -c '.[]'.",
                              detail::in_quotes(line)));
    if (!children_.empty()) children_.clear();
    // Members mostly come in the order of the fields.
    auto next = object.begin();
    for (std::size_t field = 0; field < fields_.size(); ++field) {
      if (fields_[field].empty()) [[unlikely]] {
        values_[field] = {.kind = JsonValue::Kind::text, .text = line};
      } else if (next != object.end() && is_named(next, fields_[field])) {
        convert((next++).value(), values_[field]);
      } else if (dom::element element; find(object, field, element)) {
        convert(element, values_[field]);
      } else {
        values_[field] = {};
      }
    }
    return values_;
  }

  [[noreturn]] void fail(std::size_t field, const std::string& expected) const override {
    if (fields_[field].empty()) throw UsageError("the field for mr::kWholeLine has to be text.");
    dom::element element;
    const bool is_there = find(
        (objects_.empty() ? lone_object_ : objects_[next_object_ - 1]).get_object().value_unsafe(), field, element);
    throw Error(fmt::format(
        "the field {:?} {}{}", fields_[field],
        is_there ? fmt::format("holds {}, which is not {}.", detail::in_quotes(simdjson::minify(element)), expected)
                 : "is missing.",
        !is_there || element.is_null() ? "\nRead a field that may be missing or null as std::optional." : ""));
  }

 private:
  static bool is_blank(std::string_view line) {
    return std::ranges::all_of(line, [](char c) { return c == ' ' || c == '\t'; });
  }

  /// Starting the parser costs more than a short line does, so it gets the lines as one array. False unless each line
  /// was one value. A line that begins an object can only go on from another within an array. Where there may be one, a
  /// number that no file can know follows each line, and has to come back in every other place.
  bool parse_together(std::span<const std::string_view> lines) {
    TextBuffer& array = joined_;
    array.clear();
    const bool has_fences =
        std::string_view(lines.front().begin(), lines.back().end()).find('[') != std::string_view::npos;
    std::size_t count = 0;
    for (const std::string_view line : lines) {
      if (is_blank(line)) continue;
      if (!has_fences && line.front() != '{') return false;
      array.put(count++ == 0 ? '[' : ',');
      array.append(line);
      array.put('\n');  // No string can go on past this.
      if (has_fences) array.advance(store(array.reserve(sizeof fence_text_), fence_text_));
    }
    array.put(']');
    // With room to spare, the parser's strings are padded as input is.
    const std::size_t size = array.text().size();
    dom::array all;
    if ((parser_.doc.capacity() < 2 * size + kPadding &&
         parser_.doc.allocate(4 * size + kPadding) != simdjson::SUCCESS) ||
        parser_.parse(array.text().data(), size, false).get(all) != simdjson::SUCCESS ||
        all.size() != (has_fences ? 2 : 1) * count)
      return false;
    for (auto element = all.begin(); element != all.end(); ++element) {
      objects_.push_back(*element);
      if (std::int64_t fence = 0; has_fences && ((*++element).get(fence) != simdjson::SUCCESS || fence != fence_))
        return false;
    }
    current_input = {reinterpret_cast<std::uintptr_t>(parser_.doc.string_buf.get()), 2 * size};
    return true;
  }

  /// Both names are padded.
  static bool is_named(const dom::object::iterator& member, const std::string& name) {
    return member.key_length() == name.size() &&
           common_prefix(member.key_c_str(), name.data(), 0, name.size()) == name.size();
  }

  bool find(dom::object object, std::size_t field, dom::element& found) const {
    const std::string& name = fields_[field];
    if (name.starts_with('/')) return object.at_pointer(name).get(found) == simdjson::SUCCESS;
    for (auto member = object.begin(); member != object.end(); ++member) {
      if (is_named(member, name)) {
        found = member.value();
        return true;
      }
    }
    return false;
  }

  // NOLINTBEGIN(misc-no-recursion): the parser limits the depth
  [[gnu::always_inline]] void convert(const dom::element& from, JsonValue& to) {
    using Kind = JsonValue::Kind;
    to.size = 0;
    const auto number = [&to](Kind kind, auto value) {
      to.kind = kind;
      to.bits = std::bit_cast<std::uint64_t>(value);
    };
    switch (from.type()) {
      case dom::element_type::STRING:
        to.kind = Kind::text;
        to.text = keep(from.get_string().value_unsafe());
        return;
      case dom::element_type::INT64: return number(Kind::integer, from.get_int64().value_unsafe());
      case dom::element_type::UINT64: return number(Kind::large_integer, from.get_uint64().value_unsafe());
      case dom::element_type::DOUBLE: return number(Kind::real, from.get_double().value_unsafe());
      case dom::element_type::BOOL: return number(Kind::boolean, std::uint64_t{from.get_bool().value_unsafe()});
      case dom::element_type::NULL_VALUE: to.kind = Kind::null; return;
      case dom::element_type::ARRAY:
      case dom::element_type::OBJECT: return convert_children(from, to);
    }
  }

  [[gnu::noinline]] void convert_children(dom::element from, JsonValue& to) {
    std::vector<JsonValue>& children = children_.emplace_front();
    if (from.is_array()) {
      const dom::array array = from.get_array().value_unsafe();
      for (const dom::element element : array) convert(element, children.emplace_back());
    } else {
      const dom::object object = from.get_object().value_unsafe();
      for (const dom::key_value_pair member : object)
        convert(member.value, children.emplace_back(JsonValue{.key = keep(member.key)}));
    }
    to.kind = from.is_array() ? JsonValue::Kind::array : JsonValue::Kind::object;
    to.children = children.data();
    to.size = children.size();
  }
  // NOLINTEND(misc-no-recursion)

  /// Of a line that was parsed alone, the parser's own copy lasts only until the next.
  std::string_view keep(std::string_view text) { return objects_.empty() ? kept_text_.emplace_front(text) : text; }

  BatchSource<std::string_view>& lines_;
  std::vector<std::string> fields_;
  dom::parser parser_;
  dom::element lone_object_;
  std::vector<JsonValue> values_;
  std::forward_list<std::vector<JsonValue>> children_;
  std::forward_list<std::string> kept_text_;
  TextBuffer joined_;
  std::vector<dom::element> objects_;  ///< Of the batch, if it was parsed together.
  std::size_t next_object_ = 0;
  const std::int64_t fence_ = 1'000'000 + random_bits() % 9'000'000;
  const std::uint64_t fence_text_ = load<std::uint64_t>(fmt::format(",{}", fence_).data());
};

}  // namespace

std::unique_ptr<JsonSource> make_json_source(BatchSource<std::string_view>& lines, std::vector<std::string> fields) {
  return std::make_unique<JsonReader>(lines, std::move(fields));
}

}  // namespace mr::detail
