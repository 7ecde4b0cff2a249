#include <gtest/gtest.h>
#include <mr/detail/compare.hpp>
#include <mr/detail/encoding.hpp>

#include <cmath>

#include "support/files.hpp"

namespace {

class Money {
 public:
  explicit Money(std::int64_t cents) : cents_(cents) {}
  [[nodiscard]] std::int64_t cents() const { return cents_; }
  bool operator==(const Money&) const = default;
  bool operator<(const Money& other) const { return cents_ < other.cents_; }

 private:
  std::int64_t cents_;
};

}  // namespace

template <>
struct mr::Codec<Money> {
  static std::int64_t encode(const Money& money) { return money.cents(); }
  static Money decode(std::int64_t cents) { return Money(cents); }
};

namespace mr::test {
namespace {

using namespace detail;  // NOLINT(google-build-using-namespace)

enum class Level : std::int8_t { low = -1, high = 1 };

struct Padded {
  char letter;
  std::string name;
  std::int64_t number;

  bool operator==(const Padded&) const = default;
  bool operator<(const Padded& other) const { return tie_fields(*this) < tie_fields(other); }
};

/// Draws from few values, so that ties and common prefixes are frequent.
template <class T>
T draw(Random& random) {
  if constexpr (Coded<T>) {
    return Codec<T>::decode(draw<Representation<T>>(random));
  } else if constexpr (std::is_enum_v<T>) {
    return random.pick({Level::low, Level::high});
  } else if constexpr (std::is_floating_point_v<T>) {
    using Limits = std::numeric_limits<T>;
    return random.pick<T>({0, Limits::denorm_min(), 1, T{1.5}, Limits::max(), Limits::infinity()}) *
           random.pick<T>({1, -1});
  } else if constexpr (Number<T>) {
    using Limits = std::numeric_limits<T>;
    return random.pick<T>(
        {T{0}, T{1}, static_cast<T>(-1), Limits::min(), Limits::max(), static_cast<T>(random.bits())});
  } else if constexpr (Text<T>) {
    return std::string(random.pick({0U, 0U, 7U, 300U}), 'x') + random.text(random.below(3), {"\0\1\2a\xFE\xFF", 6});
  } else if constexpr (Reversed<T>) {
    return {draw<decltype(T::value)>(random)};
  } else if constexpr (Optional<T>) {
    return random.below(3) == 0 ? T() : T(draw<typename T::value_type>(random));
  } else if constexpr (Variant<T>) {
    return random.below(2) == 0 ? T(draw<std::variant_alternative_t<0, T>>(random))
                                : T(draw<std::variant_alternative_t<1, T>>(random));
  } else if constexpr (Collection<T>) {
    T all;
    for (std::size_t n = random.below(3); n > 0; --n) all.insert(all.end(), draw<typename T::value_type>(random));
    return all;
  } else if constexpr (kIsArray<T>) {
    return {draw<typename T::value_type>(random), draw<typename T::value_type>(random)};
  } else {
    return [&]<std::size_t... I>(std::index_sequence<I...>) { return T{draw<Field<T, I>>(random)...}; }
    (FieldIndexes<T>{});
  }
}

template <Role R, class T>
bool survives(const T& value) {
  DecodedText storage;
  const std::string bytes = encode_to_string<R>(value);
  return bytes.size() <= encoded_bound<R>(value) && decode<R, T>(bytes, storage) == value;
}

/// What is wrong with the encoding of T, if anything.
template <class T>
std::string fault() {
  Random random(1);
  for (int i = 0; i < 2000; ++i) {
    const T a = draw<T>(random);
    const T b = draw<T>(random);
    const std::string a_bytes = encode_to_string<Role::key>(a);
    const std::string b_bytes = encode_to_string<Role::key>(b);
    if ((a < b) != (a_bytes < b_bytes) || (a == b) != (a_bytes == b_bytes))
      return "order, in draw " + std::to_string(i);
    if (compare(a, b) != (a_bytes <=> b_bytes)) return "compare, in draw " + std::to_string(i);
    if (!survives<Role::key>(a) || !survives<Role::value>(a)) return "round trip, in draw " + std::to_string(i);
  }
  return "";
}

TEST(Encoding, NumbersKeepTheirOrderAndValue) {
  EXPECT_EQ(fault<bool>() + fault<char>() + fault<Level>(), "");
  EXPECT_EQ(fault<std::int8_t>() + fault<std::int16_t>() + fault<std::int32_t>() + fault<std::int64_t>(), "");
  EXPECT_EQ(fault<std::uint8_t>() + fault<std::uint16_t>() + fault<std::uint32_t>() + fault<std::uint64_t>(), "");
  EXPECT_EQ(fault<float>() + fault<double>(), "");
}

TEST(Encoding, TextWithAnyBytesKeepsItsOrderAndValue) {
  EXPECT_EQ(fault<std::string>(), "");
  EXPECT_EQ((fault<std::pair<std::string, std::string>>()), "");
}

TEST(Encoding, NestedTypesKeepTheirOrderAndValue) {
  EXPECT_EQ(fault<Padded>(), "");
  EXPECT_EQ((fault<std::tuple<std::optional<std::string>, double, std::optional<std::string>>>()), "");
  EXPECT_EQ((fault<std::pair<std::variant<int, std::string>, std::variant<int, std::string>>>()), "");
  EXPECT_EQ((fault<std::pair<std::vector<std::string>, std::vector<std::int16_t>>>()), "");
  EXPECT_EQ((fault<std::map<std::string, std::set<int>>>()), "");
  EXPECT_EQ((fault<std::pair<std::array<std::string, 2>, std::vector<bool>>>()), "");
  EXPECT_EQ((fault<std::pair<Money, std::optional<Money>>>()), "");
}

TEST(Encoding, DescendingFieldsReverseTheirOrder) {
  EXPECT_EQ(fault<Descending<std::string>>() + fault<Descending<double>>() + fault<Descending<Padded>>(), "");
  EXPECT_EQ((fault<std::pair<Descending<std::vector<std::string>>, int>>()), "");
  EXPECT_EQ((fault<Descending<std::pair<std::optional<int>, Descending<std::string>>>>()), "");
}

TEST(Encoding, AllZerosAreOneKeyAndAllNansAreTheLastKey) {
  const auto key = [](double value) { return encode_to_string<Role::key>(value); };
  EXPECT_EQ(key(-0.0), key(0.0));
  EXPECT_EQ(key(-std::nan("1")), key(std::nan("2")));
  EXPECT_LT(key(std::numeric_limits<double>::infinity()), key(-std::nan("")));
}

TEST(Encoding, PaddingIsNotPartOfAKey) {
  struct Gappy {
    char letter;
    std::int64_t number;
  };
  EXPECT_EQ(encode_to_string<Role::key>(Gappy{'a', 1}).substr(1), std::string("\x80\0\0\0\0\0\0\1", 8));
}

}  // namespace
}  // namespace mr::test
