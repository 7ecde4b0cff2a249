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

CsvRowWriter::CsvRowWriter(char delimiter) : delimiter_(delimiter) {
  if (std::isalnum(static_cast<unsigned char>(delimiter)) != 0 ||
      std::string_view("\"\r\n+-.").find(delimiter) != std::string_view::npos)
    throw UsageError("a CSV delimiter cannot be a quote, a line end, a letter or part of a number.");
  for (const char special : {delimiter, '"', '\r', '\n'}) needs_quotes_[static_cast<unsigned char>(special)] = true;
}

void CsvRowWriter::write_text(ByteSink& out, std::string_view text) {
  start_cell(out);
  if (text.empty()) return;
  ++filled_;
  // Readers drop blanks around a cell.
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  if (!is_blank(text.front()) && !is_blank(text.back()) &&
      std::ranges::none_of(text, [this](char c) { return needs_quotes_[static_cast<unsigned char>(c)]; }))
    return out.append(text);
  out.put('"');
  for (std::size_t quote = 0; (quote = text.find('"')) != std::string_view::npos; text.remove_prefix(quote + 1)) {
    out.append(text.substr(0, quote));
    out.append("\"\"");
  }
  out.append(text);
  out.put('"');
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
