// The parts of writing rows as text that need no template.
#include <fmt/format.h>
#include <mr/error.hpp>
#include <mr/folder.hpp>
#include <mr/output_formats.hpp>
#include <simdjson.h>

#include <algorithm>

namespace mr {
namespace detail {

void write_json_string(ByteSink& out, std::string_view text) {
  out.put('"');
  std::size_t plain_from = 0;
  bool is_ascii = true;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    is_ascii = is_ascii && byte < 0x80;
    if (byte >= ' ' && byte != '"' && byte != '\\') continue;
    out.append(text.substr(plain_from, i - plain_from));
    out.append(byte == '\n'   ? "\\n"
               : byte == '\t' ? "\\t"
               : byte < ' '   ? fmt::format("\\u{:04x}", byte)
                              : std::string{'\\', text[i]});
    plain_from = i + 1;
  }
  if (!is_ascii && !simdjson::validate_utf8(text))
    throw Error(fmt::format("{} is not UTF-8, so JSON cannot hold it.\nName the input's encoding with --encoding.",
                            detail::in_quotes(text)));
  out.append(text.substr(plain_from));
  out.put('"');
}

void check_name_count(std::string_view owner, std::size_t names, std::size_t fields) {
  if (names != fields) throw UsageError(fmt::format("{} has {} names for rows of {} fields.", owner, names, fields));
}

void CheckedFields::check(std::string_view text) const {
  for (const char special : refused) {
    if (text.find(special) == std::string_view::npos) continue;
    throw Error(
        fmt::format("the field {} holds {}, so its row would read back as other {}.\nmr::CsvFormat, mr::JsonFormat and "
                    "mr::RecordFormat can hold it. To write it as it is, pass -D text.verbatim=true.",
                    in_quotes(text), special == '\t' ? "a tab" : "a line break", special == '\t' ? "fields" : "rows"));
  }
}

std::vector<std::string> json_member_starts(const std::vector<std::string>& names) {
  std::vector<std::string> starts;
  for (const std::string& name : names) {
    TextBuffer start;
    start.put(starts.empty() ? '{' : ',');
    write_json_string(start, name);
    start.put(':');
    starts.emplace_back(start.text());
  }
  return starts;
}

}  // namespace detail

/// As Hive escapes partitions, and also a first character that would hide the folder.
void Folder::add(std::string_view text) {
  static constexpr auto kIsSpecial = [] {
    std::array<bool, 256> table{};
    std::fill_n(table.begin(), ' ', true);
    for (const char c : std::string_view("\"#%'*,/:=?\\\x7F{[]^")) table[static_cast<unsigned char>(c)] = true;
    return table;
  }();
  for (const char c : text) {
    const bool is_special = kIsSpecial[static_cast<unsigned char>(c)] || (path_.empty() && (c == '.' || c == '_'));
    is_special ? path_.append(fmt::format("%{:02X}", static_cast<unsigned char>(c))) : path_ += c;
  }
}

void Folder::fail_too_long() const {
  throw Error(fmt::format("the folder name {} is longer than {} bytes.", detail::in_quotes(path_), kLongestName));
}

}  // namespace mr
