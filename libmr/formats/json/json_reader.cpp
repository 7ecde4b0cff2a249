#include "formats/json/json_reader.hpp"

#include <fmt/format.h>
#include <malloc.h>
#include <mr/error.hpp>

#include <algorithm>
#include <forward_list>

#include "encoding/random_token.hpp"
#include "formats/json/long_lines.hpp"
#include "formats/json/member_finder.hpp"
#include "formats/json/stand_ins.hpp"

namespace mr::detail {
namespace {

namespace dom = simdjson::dom;

static_assert(simdjson::SIMDJSON_PADDING <= kPadding);

class JsonReader final : public JsonSource {
 public:
  JsonReader(BatchSource<std::string_view>& lines, const std::vector<std::string>& fields, Findings& findings,
             TaskMemory& memory)
      : lines_(lines),
        findings_(findings),
        members_(fields),
        long_lines_(memory, members_.may_enter_arrays()),
        values_(fields.size()) {
    for (const std::string& name : fields) fields_.push_back({name, name.empty()});
  }

  std::span<const std::string_view> next_batch() override {
    kept_text_.clear();
    if (long_lines_.is_open()) forget_long_line();
    const std::span<const std::string_view> lines = lines_.next_batch();
    current_input = {};
    next_object_ = 0;
    // A batch that needed stand-ins is mostly followed by another.
    const bool is_parsed =
        lines.size() > 1 && ((!batch_has_stand_ins_ && parse_together(lines, false)) || parse_together(lines, true));
    if (!is_parsed) objects_.clear();
    if (lines.empty()) note_absent_members();
    return lines;
  }

  std::span<const JsonValue> parse(std::string_view line) override {
    if (is_blank(line)) return {};
    is_alone_ = objects_.empty();
    has_stand_ins_ = batch_has_stand_ins_;
    return values_of(is_alone_ ? parse_alone(line, StandIns::Numbers::only_if_needed) : objects_[next_object_++], line);
  }

  std::span<const JsonValue> parse_numbers_as_text(std::string_view line) override {
    is_alone_ = true;
    return values_of(parse_alone(line, StandIns::Numbers::all), line);
  }

  [[noreturn]] void fail(std::size_t field, const std::string& expected, bool is_time) const override {
    const std::string& name = fields_[field].name;
    if (name.empty()) throw UsageError("the field for mr::kWholeLine has to be text.");
    const dom::element* const element = members_.find(field);
    const std::string_view remedy =
        element == nullptr || element->is_null() ? "\nRead a field that may be missing or null as std::optional."
        : is_time
            ? "\nSay how times are written with -D json.time_format=FORMAT, such as '%d %b %Y', epoch or epoch_ms."
            : "";
    if (element == nullptr) throw BadRecord(fmt::format("the field {:?} is missing.{}", name, remedy));
    throw BadRecord(fmt::format("the field {:?} holds {}, which is not {}.{}", name,
                                detail::in_quotes(stand_ins_.restored(simdjson::minify(*element))), expected, remedy));
  }

 private:
  struct Field {
    std::string name;
    bool was_seen;
  };

  static bool is_blank(std::string_view line) {
    return std::ranges::all_of(line, [](char c) { return c == ' ' || c == '\t'; });
  }

  void note_absent_members() {
    for (Field& field : fields_) {
      if (!std::exchange(field.was_seen, true)) findings_.absent_members.push_back(field.name);
    }
  }

  void forget_long_line() {
    long_lines_.clear();
    rewritten_.clear();
    children_.clear();
    lone_parser_ = dom::parser();
    malloc_trim(0);
  }

  dom::element parse_alone(std::string_view line, StandIns::Numbers numbers) {
    // Such a line is a batch by itself.
    if (line.size() > LongLines::kLong) line = long_lines_.shortened(line);
    dom::element root;
    has_stand_ins_ = numbers == StandIns::Numbers::all ||
                     lone_parser_.parse(line.data(), line.size(), false).get(root) != simdjson::SUCCESS;
    if (!has_stand_ins_) return root;
    rewritten_.clear();
    stand_ins_.rewrite(line, numbers, rewritten_);
    const simdjson::error_code error =
        lone_parser_.parse(rewritten_.text().data(), rewritten_.text().size(), false).get(root);
    if (error == simdjson::SUCCESS) return root;
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    throw BadRecord(fmt::format("{} is not valid JSON: {}\n{}", detail::in_quotes(line), simdjson::error_message(error),
                                error == simdjson::UTF8_ERROR ? "Name the file's encoding with --encoding."
                                                              : "Each line has to hold one whole object."));
  }

  /// Starting the parser costs more than a short line does, so it gets the lines as one array. False unless each line
  /// was one value. A line that begins an object can only go on from another within an array. Where there may be one, a
  /// number that no file can know follows each line, and has to come back in every other place.
  bool parse_together(std::span<const std::string_view> lines, bool with_stand_ins) {
    TextBuffer& array = joined_;
    array.clear();
    objects_.clear();
    batch_has_stand_ins_ = false;
    const bool has_fences =
        std::string_view(lines.front().begin(), lines.back().end()).find('[') != std::string_view::npos;
    std::size_t count = 0;
    for (const std::string_view line : lines) {
      if (is_blank(line)) continue;
      if (!has_fences && line.front() != '{') return false;
      array.put(count++ == 0 ? '[' : ',');
      if (with_stand_ins) {
        batch_has_stand_ins_ |= stand_ins_.rewrite(line, StandIns::Numbers::only_if_needed, array);
      } else {
        array.append(line);
      }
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

  [[gnu::always_inline]] std::span<const JsonValue> values_of(const dom::element& root, std::string_view line) {
    dom::object object;
    if (root.get(object) != simdjson::SUCCESS)
      throw BadRecord(fmt::format("{} is not a JSON object.\nTo make JSON Lines of an array, use jq -c '.[]'.",
                                  detail::in_quotes(line)));
    if (!children_.empty()) children_.clear();
    members_.look_through(object);
    for (std::size_t field = 0; field < values_.size(); ++field) {
      if (fields_[field].name.empty()) [[unlikely]] {
        values_[field] = {.kind = JsonValue::Kind::text, .text = line};
      } else if (const dom::element* const element = members_.find(field)) {
        fields_[field].was_seen = true;
        convert(*element, values_[field]);
      } else {
        values_[field] = {};
      }
    }
    return values_;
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
      case dom::element_type::STRING: return convert_text(from.get_string().value_unsafe(), to);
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
    if (long_lines_.is_open()) [[unlikely]] {
      const auto count = [](auto container) {
        return static_cast<std::size_t>(std::distance(container.begin(), container.end()));
      };
      const std::size_t size =
          from.is_array() ? count(from.get_array().value_unsafe()) : count(from.get_object().value_unsafe());
      long_lines_.charge((size + 1) * sizeof(JsonValue));
      children.reserve(size);
    }
    to.kind = from.is_array() ? JsonValue::Kind::array : JsonValue::Kind::object;
    if (from.is_array()) {
      const dom::array array = from.get_array().value_unsafe();
      for (const dom::element element : array) convert(element, children.emplace_back());
    } else {
      const dom::object object = from.get_object().value_unsafe();
      for (const dom::key_value_pair member : object) {
        JsonValue key;
        convert_text(member.key, key);
        if (key.kind != JsonValue::Kind::text) to.kind = JsonValue::Kind::unreadable;
        convert(member.value, children.emplace_back(JsonValue{.key = key.text}));
      }
    }
    to.children = children.data();
    to.size = children.size();
  }
  // NOLINTEND(misc-no-recursion)

  /// Of a line that was parsed alone, the parser's own copy lasts only until the next.
  [[gnu::noinline]] void keep_text(JsonValue& value) {
    if (long_lines_.is_open()) return long_lines_.restore(value);
    value.text = kept_text_.emplace_front(value.text);
  }

  [[gnu::always_inline]] void convert_text(std::string_view text, JsonValue& to) {
    to.kind = JsonValue::Kind::text;
    to.text = text;
    if (is_alone_) [[unlikely]]
      keep_text(to);
    if (has_stand_ins_) [[unlikely]]
      stand_ins_.restore(to);
  }

  BatchSource<std::string_view>& lines_;
  Findings& findings_;
  std::vector<Field> fields_;
  MemberFinder members_;
  const StandIns stand_ins_;
  LongLines long_lines_;

  // Of the batch.
  TextBuffer joined_;
  dom::parser parser_;
  std::vector<dom::element> objects_;  ///< Empty unless its lines were parsed together.
  std::size_t next_object_ = 0;
  bool batch_has_stand_ins_ = false;
  std::forward_list<std::string> kept_text_;
  const std::int64_t fence_ = 1'000'000 + random_bits() % 9'000'000;
  const std::uint64_t fence_text_ = load<std::uint64_t>(fmt::format(",{}", fence_).data());

  // Of the last line.
  TextBuffer rewritten_;
  dom::parser lone_parser_;
  bool is_alone_ = false;
  bool has_stand_ins_ = false;
  std::vector<JsonValue> values_;
  std::forward_list<std::vector<JsonValue>> children_;
};

}  // namespace

std::unique_ptr<JsonSource> make_json_source(BatchSource<std::string_view>& lines,
                                             const std::vector<std::string>& fields, Findings& findings,
                                             TaskMemory& memory) {
  return std::make_unique<JsonReader>(lines, fields, findings, memory);
}

}  // namespace mr::detail
