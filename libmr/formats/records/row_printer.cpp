#include "formats/records/row_printer.hpp"

#include <mr/detail/type_name.hpp>
#include <mr/error.hpp>

#include <algorithm>

namespace mr::detail {
namespace {

using Print = RowPrinter::Print;
using Reader = RowPrinter::Reader;

// NOLINTBEGIN(misc-no-recursion): the depth is limited
/// Makes a function for each part of a type's name.
class TypeParser {
 public:
  explicit TypeParser(std::string_view type) : rest_(type) {}

  Print parse_all() {
    Print print = parse(true, 0);
    require(rest_.empty());
    return print;
  }

 private:
  /// `is_last` is as for `encode`.
  Print parse(bool is_last, int depth) {
    constexpr int kDeepest = 64;
    require(++depth < kDeepest);
    if (take("text")) return is_last ? value<std::string_view, true> : value<std::string_view, false>;
    if (take("desc ")) return parse(false, depth);
    if (take("optional ")) {
      return [held = parse(is_last, depth)](Reader& in, ByteSink& out, char separator) {
        if (in.read<bool>()) held(in, out, separator);
      };
    }
    if (take("list "))
      return elements(parse(false, depth), [](Reader& in, std::size_t /*done*/) { return in.read<bool>(); });
    if (take("variant(")) return alternatives(parse_list(is_last, true, depth));
    if (take("(")) return fields(parse_list(is_last, false, depth));
    if (take("time ")) return parse_time();
    if (Print number = one_of<bool, char, float, double, std::int8_t, std::int16_t, std::int32_t, std::int64_t,
                              std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>())
      return number;
    const std::uint64_t size = take_number();
    require(take(" of "));
    return elements(
        parse(false, depth), [size](Reader& /*in*/, std::size_t done) { return done < size; }, true);
  }

  std::vector<Print> parse_list(bool is_last, bool are_alternatives, int depth) {
    std::vector<Print> prints;
    while (!take(")")) {
      require(prints.empty() || take(","));
      prints.push_back(parse(is_last && (are_alternatives || is_at_last_item()), depth));
    }
    return prints;
  }

  [[nodiscard]] bool is_at_last_item() const {
    int open = 0;
    const auto* const end = std::ranges::find_if(rest_, [&](char c) {
      return (open += c == '(' ? 1 : c == ')' ? -1 : 0) < 0 || (open == 0 && c == ',');
    });
    return end == rest_.end() || *end == ')';
  }

  Print parse_time() {
    const std::uint64_t numerator = take_number();
    const std::uint64_t denominator = take("/") ? take_number() : 0;
    const bool is_wide = take(" i64");
    require(denominator != 0 && denominator <= 1'000'000'000 && numerator <= 1 << 30 && (is_wide || take(" i32")));
    return [=](Reader& in, ByteSink& out, char /*separator*/) {
      __extension__ using Wide = __int128;
      const Wide nanoseconds =
          Wide{is_wide ? in.read<std::int64_t>() : in.read<std::int32_t>()} * numerator * 1'000'000'000 / denominator;
      const Wide fraction = (nanoseconds % 1'000'000'000 + 1'000'000'000) % 1'000'000'000;
      const Moment moment{std::chrono::sys_seconds(std::chrono::seconds(
                              static_cast<std::int64_t>((nanoseconds - fraction) / 1'000'000'000))),
                          std::chrono::nanoseconds(static_cast<std::int64_t>(fraction))};
      out.advance(write_moment(out.reserve(2 * kLongestNumber), moment, numerator < 86'400 * denominator));
    };
  }

  template <class T, bool Last = true>
  static void value(Reader& in, ByteSink& out, char /*separator*/) {
    format(out, in.read<T, Last>());
  }

  template <class... Numbers>
  Print one_of() {
    Print print;
    const auto try_as = [&]<class T>(std::type_identity<T>) {
      if (!print && take(type_name<T, Role::value>())) print = value<T>;
    };
    (try_as(std::type_identity<Numbers>()), ...);
    (try_as(std::type_identity<std::conditional_t<std::same_as<Numbers, bool>, bool, std::vector<Numbers>>>()), ...);
    return print;
  }

  static Print elements(Print element, std::function<bool(Reader&, std::size_t)> has_more, bool is_array = false) {
    return [is_array, element = std::move(element), has_more = std::move(has_more)](Reader& in, ByteSink& out,
                                                                                    char /*separator*/) {
      for (std::size_t done = 0; has_more(in, done); ++done) {
        if (done != 0) out.put(',');
        const std::size_t before = in.rest().size();
        element(in, out, ':');
        // An array of elements without bytes could be of any size, and has nothing to show.
        if (is_array && in.rest().size() == before) return;
      }
    };
  }

  static Print fields(std::vector<Print> prints) {
    return [prints = std::move(prints)](Reader& in, ByteSink& out, char separator) {
      for (const Print& print : prints) {
        if (&print != prints.data()) out.put(separator);
        print(in, out, separator);
      }
    };
  }

  static Print alternatives(std::vector<Print> prints) {
    return [prints = std::move(prints)](Reader& in, ByteSink& out, char separator) {
      const std::size_t index = in.read<std::uint8_t>();
      if (index >= prints.size()) fail_damaged_row();
      prints[index](in, out, separator);
    };
  }

  bool take(std::string_view word) {
    const bool is_there = rest_.starts_with(word);
    if (is_there) rest_.remove_prefix(word.size());
    return is_there;
  }

  std::uint64_t take_number() {
    std::uint32_t number = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), number);
    require(error == std::errc());
    rest_ = {end, rest_.end()};
    return number;
  }

  static void require(bool holds) {
    if (!holds) throw Error("the type of the file's rows is one that this version of libmr cannot print.");
  }

  std::string_view rest_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

RowPrinter::RowPrinter(std::string_view type) : print_(TypeParser(type).parse_all()) {}

void RowPrinter::print(ByteSink& out, std::string_view row) const {
  DecodedText unused;  // Only keys need it.
  Reader reader(row, unused);
  print_(reader, out, '\t');
}

}  // namespace mr::detail
