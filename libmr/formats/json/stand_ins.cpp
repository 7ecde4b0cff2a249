#include "formats/json/stand_ins.hpp"

#include "encoding/random_token.hpp"

namespace mr::detail {
namespace {

/// simdjson's limit is a little higher.
constexpr std::size_t kDeepestNesting = 1000;

bool needs_stand_in(std::string_view token, StandIns::Numbers numbers) {
  constexpr std::size_t kDigitsThatFit = 18;
  if (is_python_number(token)) return true;
  if (!is_json_number(token)) return false;
  if (numbers == StandIns::Numbers::all) return true;
  if (token.size() <= kDigitsThatFit && token.find_first_of("eE") == std::string_view::npos) return false;
  if (token.find_first_of(".eE") != std::string_view::npos) {
    // Too large, and not too small.
    double real = 0;
    return !parse_with_library(token, real) && token.find("e-") == std::string_view::npos &&
           token.find("E-") == std::string_view::npos;
  }
  std::int64_t small = 0;
  std::uint64_t large = 0;
  return !parse_with_library(token, small) && !parse_with_library(token, large);
}

/// Of the \uXXXX that `text` begins with: 'h' for a high surrogate, 'l' for a low one, or 0.
char surrogate_at(std::string_view text) {
  unsigned unit = 0;
  if (text.size() < 6 || !text.starts_with("\\u") ||
      std::from_chars(&text[2], &text[2] + 4, unit, 16).ptr != &text[2] + 4)
    return 0;
  return unit >> 10 == 0xD800 >> 10 ? 'h' : unit >> 10 == 0xDC00 >> 10 ? 'l' : '\0';
}

struct JsonString {
  std::size_t end;  ///< Past its closing quote, or npos if it has none.
  bool has_lone_surrogate = false;
};

JsonString string_at(std::string_view line, std::size_t at) {
  JsonString string{std::string_view::npos};
  for (++at; at < line.size() && line[at] != '"'; ++at) {
    if (line[at] != '\\') continue;
    const char half = surrogate_at(line.substr(at));
    const bool is_pair = half == 'h' && surrogate_at(line.substr(at + 6)) == 'l';
    string.has_lone_surrogate = string.has_lone_surrogate || (half != 0 && !is_pair);
    at += is_pair ? 11 : 1;
  }
  if (at < line.size()) string.end = at + 1;
  return string;
}

/// Past the bracket that closes the one at `at`, or npos.
std::size_t end_of_container(std::string_view line, std::size_t at) {
  for (std::size_t depth = 0; at < line.size();) {
    const char c = line[at];
    at = c == '"' ? string_at(line, at).end : at + 1;
    if (c == '[' || c == '{') ++depth;
    if ((c == ']' || c == '}') && --depth == 0) return at;
  }
  return std::string_view::npos;
}

bool is_in_bare_token(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' || c == '+' || c == '.';
}

}  // namespace

bool is_json_number(std::string_view token) {
  const auto take = [&token](std::string_view characters) {
    const bool is_there = !token.empty() && characters.find(token.front()) != std::string_view::npos;
    if (is_there) token.remove_prefix(1);
    return is_there;
  };
  const auto take_digits = [&token] {
    const std::size_t before = token.size();
    while (!token.empty() && token.front() >= '0' && token.front() <= '9') token.remove_prefix(1);
    return token.size() != before;
  };
  take("-");
  if ((!take("0") && !take_digits()) || (take(".") && !take_digits())) return false;
  if (!take("eE")) return token.empty();
  take("+-");
  return take_digits() && token.empty();
}

bool is_python_number(std::string_view token) { return token == "NaN" || token == "Infinity" || token == "-Infinity"; }

std::size_t end_of_json_string(std::string_view line, std::size_t quote) { return string_at(line, quote).end; }

StandIns::StandIns() : mark_(fmt::format("{:08x}{:08x}", random_bits(), random_bits())) {}

bool StandIns::rewrite(std::string_view line, Numbers numbers, ByteSink& out) const {
  std::size_t copied = 0;
  std::size_t depth = 0;
  for (std::size_t at = 0, end = 0; at < line.size(); at = end) {
    const char c = line[at];
    end = at + 1;
    std::string_view stand_in;
    if (c == '"') {
      const JsonString string = string_at(line, at);
      end = string.end;
      if (string.has_lone_surrogate) stand_in = "<a string with half of a surrogate pair>";
    } else if ((c == '[' || c == '{') && depth == kDeepestNesting) {
      end = end_of_container(line, at);
      stand_in = "<deeper nesting>";
    } else if (c == '[' || c == '{') {
      ++depth;
    } else if (c == ']' || c == '}') {
      --depth;
    } else if (is_in_bare_token(c)) {
      while (end < line.size() && is_in_bare_token(line[end])) ++end;
      // In place of a key, a string would be valid.
      const std::size_t next = line.find_first_not_of(" \t", end);
      if (needs_stand_in(line.substr(at, end - at), numbers) && (next == std::string_view::npos || line[next] != ':'))
        stand_in = line.substr(at, end - at);
    }
    if (stand_in.empty() || end == std::string_view::npos) continue;
    for (const std::string_view part : {line.substr(copied, at - copied), std::string_view("\""),
                                        std::string_view(mark_), stand_in, std::string_view("\"")})
      out.append(part);
    copied = end;
  }
  out.append(line.substr(copied));
  return copied != 0;
}

std::string StandIns::restored(std::string json) const {
  constexpr std::size_t kEnoughToShow = 200;
  for (std::size_t at = 0; (at = json.find('"' + mark_, at)) < kEnoughToShow;) {
    json.erase(at, 1 + mark_.size());
    json.erase(json.find('"', at), 1);
  }
  return json;
}

}  // namespace mr::detail
