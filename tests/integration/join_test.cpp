// Joins, tested as a user would: with mr::testing alone.
#include <fmt/format.h>
#include <mr/testing.hpp>

#include <random>

namespace {

using mr::Builtin;
using mr::JoinStrategy;
using mr::testing::Given;
using mr::testing::HasCounter;
using mr::testing::HasRows;
using mr::testing::Lines;
using mr::testing::Outcome;
using mr::testing::run;
using mr::testing::same_in_every_shape;

using Row = std::pair<std::optional<int>, std::string>;
using Rows = std::vector<Row>;

enum class Kind { inner, left, right, full, semi, anti };

std::string text(const std::optional<int>& key) { return key ? std::to_string(*key) : ""; }
bool match(const Row& a, const Row& b) { return a.first && a.first == b.first; }

std::int64_t count_matched(const Rows& rows, const Rows& others) {
  return std::count_if(rows.begin(), rows.end(), [&](const Row& row) {
    return std::any_of(others.begin(), others.end(), [&](const Row& other) { return match(row, other); });
  });
}

Lines nested_loops(Kind kind, const Rows& left, const Rows& right) {
  Lines lines;
  for (const Row& l : left) {
    const bool matched = count_matched({l}, right) != 0;
    if (kind == Kind::semi || kind == Kind::anti) {
      if (matched == (kind == Kind::semi)) lines.push_back(fmt::format("{}\t{}", text(l.first), l.second));
      continue;
    }
    for (const Row& r : right) {
      if (match(l, r)) lines.push_back(fmt::format("{}\t{}\t{}", text(l.first), l.second, r.second));
    }
    if (!matched && (kind == Kind::left || kind == Kind::full))
      lines.push_back(fmt::format("{}\t{}\t", text(l.first), l.second));
  }
  for (const Row& r : right) {
    if ((kind == Kind::right || kind == Kind::full) && count_matched({r}, left) == 0)
      lines.push_back(fmt::format("{}\t\t{}", text(r.first), r.second));
  }
  return lines;
}

mr::testing::JobFunction join_job(Kind kind, JoinStrategy strategy) {
  return [=](mr::Job& job) {
    const auto left = job.read_csv<Row>(job.input(0));
    const auto right = job.read_csv<Row>(job.input(1));
    switch (kind) {
      case Kind::inner: return left.join(right, strategy).write_text(job.output());
      case Kind::left: return left.left_join(right, strategy).write_text(job.output());
      case Kind::right: return left.right_join(right, strategy).write_text(job.output());
      case Kind::full: return left.full_join(right, strategy).write_text(job.output());
      case Kind::semi: return left.semi_join(right, strategy).write_text(job.output());
      case Kind::anti: return left.anti_join(right, strategy).write_text(job.output());
    }
  };
}

/// Duplicates, null keys, keys that the other side lacks, and `hot` rows of one key.
Rows random_rows(std::mt19937& random, std::size_t count, std::size_t hot, char side) {
  Rows rows;
  for (std::size_t i = 0; i < count + hot; ++i) {
    const std::optional<int> key = i >= count          ? 7
                                   : random() % 8 == 0 ? std::nullopt
                                                       : std::optional(static_cast<int>(random() % 40) - 20);
    rows.emplace_back(key, fmt::format("{}{}", side, i));
  }
  std::shuffle(rows.begin(), rows.end(), random);
  return rows;
}

Lines csv(const Rows& rows) {
  Lines lines;
  for (const auto& [key, value] : rows) lines.push_back(text(key) + "," + value);
  return lines;
}

class EveryJoin : public testing::TestWithParam<std::tuple<Kind, JoinStrategy>> {};

TEST_P(EveryJoin, GivesWhatNestedLoopsGive) {
  const auto [kind, strategy] = GetParam();
  if (kind == Kind::full && strategy == JoinStrategy::broadcast) {
    EXPECT_THROW(run(join_job(kind, strategy), {{{}, {}}}), mr::UsageError);
    return;
  }
  // The rows and the hot rows of each side.
  const std::vector<std::array<std::size_t, 4>> sizes{
      {0, 0, 0, 0}, {0, 0, 30, 0}, {30, 0, 0, 0}, {50, 0, 50, 0}, {20, 300, 20, 1}, {20, 1, 20, 300}, {20, 60, 20, 80}};
  for (std::uint32_t seed = 0; seed < 3 * sizes.size(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    std::mt19937 random(seed);
    const auto& size = sizes[seed % sizes.size()];
    const Rows left = random_rows(random, size[0], size[1], 'l');
    const Rows right = random_rows(random, size[2], size[3], 'r');
    const Given given{{csv(left), csv(right)}};
    mr::Options options = mr::testing::shape_of(seed, given);
    options.shape.join_strategy.reset();

    const Outcome outcome = run(join_job(kind, strategy), given, options);

    ASSERT_THAT(outcome, HasRows(nested_loops(kind, left, right)));
    EXPECT_THAT(outcome,
                HasCounter(Builtin::BROADCAST_JOINS, kind != Kind::full && strategy != JoinStrategy::shuffle ? 1 : 0));
    EXPECT_THAT(outcome, HasCounter(Builtin::JOIN_MATCHED_LEFT_ROWS, count_matched(left, right)));
    EXPECT_THAT(outcome, HasCounter(Builtin::JOIN_MATCHED_RIGHT_ROWS, count_matched(right, left)));
    EXPECT_THAT(outcome, HasCounter(Builtin::JOIN_UNMATCHED_LEFT_ROWS, std::ssize(left) - count_matched(left, right)));
    EXPECT_THAT(outcome,
                HasCounter(Builtin::JOIN_UNMATCHED_RIGHT_ROWS, std::ssize(right) - count_matched(right, left)));
  }
}

INSTANTIATE_TEST_SUITE_P(
    Joins, EveryJoin,
    testing::Combine(testing::Values(Kind::inner, Kind::left, Kind::right, Kind::full, Kind::semi, Kind::anti),
                     testing::Values(JoinStrategy::automatic, JoinStrategy::shuffle, JoinStrategy::broadcast)));

TEST(Join, ASideThatTurnsOutTooLargeIsShuffledAndItsHotKeySpills) {
  std::mt19937 random(1);
  const Rows left = random_rows(random, 0, 3, 'l');
  const Rows right = random_rows(random, 0, 60'000, 'r');
  const Outcome outcome =
      run(join_job(Kind::left, JoinStrategy::broadcast), {{csv(left), csv(right)}}, {.threads = 2, .memory = 1 << 20});
  EXPECT_THAT(outcome, HasRows(nested_loops(Kind::inner, left, right)));
  EXPECT_THAT(outcome, HasCounter(Builtin::BROADCAST_JOINS, 0));
  EXPECT_THAT(outcome, HasCounter(Builtin::SPILLED_RECORDS, testing::Gt(30'000)));
}

struct Customer {
  int id;
  int region;
};
struct Order {
  int customer;
  std::int64_t cents;
};

void spend_by_region(mr::Job& job) {
  const auto regions = job.read_csv<std::pair<int, std::string_view>>(job.input(2));
  job.read_csv<Order>(job.input(0))
      .key_by(&Order::customer)
      .join(job.read_csv<Customer>(job.input(1)).key_by(&Customer::id))
      .map([](int /*id*/, const Order& order, const Customer& who) {
        return std::pair{who.region, order.cents};
      })
      .join(regions)
      .map([](int /*id*/, std::int64_t cents, std::string_view region) {
        return std::pair{region, cents};
      })
      .reduce_by_key(std::plus{})
      .sort_by([](std::string_view region, std::int64_t cents) {
        return std::pair{mr::Descending{cents}, region};
      })
      .write_text(job.output());
}

TEST(Join, ThreeTablesThenAnAggregateAndATotalSort) {
  Given given{{{}, {}, {}}};
  std::vector<std::pair<std::int64_t, std::string>> totals;
  for (int region = 0; region < 9; ++region)
    given.inputs[2].push_back(fmt::format("{},{}", region, totals.emplace_back(0, fmt::format("r{}", region)).second));
  for (int customer = 0; customer < 50; ++customer)
    given.inputs[1].push_back(fmt::format("{},{}", customer, customer % 10));
  for (std::size_t order = 0; order < 600; ++order) {
    const std::size_t customer = order * 7 % 60;
    given.inputs[0].push_back(fmt::format("{},{}", customer, order % 97));
    if (customer < 50 && customer % 10 < 9) totals[customer % 10].first -= static_cast<std::int64_t>(order % 97);
  }
  std::sort(totals.begin(), totals.end());
  Lines expected;
  for (const auto& [negated, region] : totals) expected.push_back(fmt::format("{}\t{}", region, -negated));

  for (std::uint64_t seed = 0; seed < 12; ++seed)
    EXPECT_EQ(run(spend_by_region, given, mr::testing::shape_of(seed, given)).rows, expected) << "seed " << seed;
  EXPECT_THAT(run(spend_by_region, given), HasCounter(Builtin::BROADCAST_JOINS, 2));
}

TEST(Join, ADatasetMayBeJoinedWithItselfOrWithWhatCameOfIt) {
  const auto shares = [](mr::Job& job) {
    const auto rows = job.from<std::pair<char, int>>({{'a', 1}, {'b', 5}, {'a', 3}});
    rows.semi_join(rows)
        .join(rows.reduce_by_key(std::plus{}))
        .map([](char key, int value, int total) {
          return std::pair{key, 100 * value / total};
        })
        .write_text(job.output());
  };
  EXPECT_THAT(run(shares), HasRows({"a\t25", "a\t75", "b\t100"}));
  EXPECT_TRUE(same_in_every_shape(shares));
}

TEST(Join, SidesFromOneStageOrOneCachedDatasetAreToldApart) {
  std::vector<std::pair<int, int>> ones;
  while (ones.size() < 3000) ones.emplace_back(ones.size(), 1);
  const auto count_rows = [](const auto& left, const auto& right, int right_value) {
    return left.join(right).filter([=](int /*key*/, int l, int r) { return l == 1 && r == right_value; }).count();
  };
  const auto doubled = [](int value) { return 2 * value; };
  mr::Session session({.threads = 1, .shape = {.tiny_buffers = true}});
  const auto one = session.run([&](mr::Job& job) { return job.from(ones).cache(); }).value;
  const auto two = session.run([&](mr::Job& job) { return job.from(ones).map_values(doubled).cache(); }).value;
  const auto counts = session
                          .run([&](mr::Job& job) {
                            const auto rows = job.from(ones);
                            const auto cached = job.read(one);
                            return std::array{count_rows(rows, rows.map_values(doubled), 2),
                                              count_rows(cached, job.read(two), 2), count_rows(cached, cached, 1)};
                          })
                          .value;
  for (const mr::Total<std::int64_t>& count : counts) EXPECT_EQ(count.get(), 3000);
}

TEST(Join, AnExceptionAfterItNamesTheKeyUnderEitherStrategy) {
  const auto job = [](mr::Job& plan) {
    plan.read_csv<Row>(plan.input(0))
        .join(plan.read_csv<Row>(plan.input(1)))
        .map([](auto /*key*/, const std::string& left, const std::string& /*right*/) { return mr::parse<int>(left); })
        .write_text(plan.output());
  };
  for (const JoinStrategy strategy : {JoinStrategy::shuffle, JoinStrategy::broadcast}) {
    EXPECT_THAT(
        [&] {
          run(job, {{{"1,2", "3,x", "4,5"}, {"3,r"}}}, {.shape = {strategy}});
        },
        testing::ThrowsMessage<mr::Error>(testing::StartsWith("key \"3\": \"x\" is not")));
  }
}

TEST(Cogroup, GivesEachInputsValuesInUpstreamOrder) {
  const auto job = [](mr::Job& plan) {
    const auto names = plan.from<Row>({{1, "a"}, {2, "b"}, {1, "c"}, {std::nullopt, "d"}});
    auto numbers = plan.from<std::pair<std::optional<int>, int>>({{2, 20}, {3, 30}, {std::nullopt, 0}, {3, 31}});
    mr::cogroup(names, numbers, plan.from<Row>({{3, "z"}, {3, "y"}}))
        .reduce<std::tuple<std::optional<int>, Lines, std::vector<int>, bool>>(
            [](std::optional<int> key, auto& first, auto& second, auto& third, auto& emit) {
              emit(key, Lines(first.begin(), first.end()), std::vector<int>(second.begin(), second.end()),
                   third.empty());
            })
        .write_text(plan.output());
  };
  EXPECT_THAT(run(job),
              HasRows({"\td\t\ttrue", "\t\t0\ttrue", "1\ta,c\t\ttrue", "2\tb\t20\ttrue", "3\t\t30,31\tfalse"}));
  EXPECT_TRUE(same_in_every_shape(job));
}

}  // namespace
