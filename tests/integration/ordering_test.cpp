// Orders, groupings and total sorts of random shapes, against std::stable_sort.
#include <fmt/format.h>

#include <algorithm>

#include "support/jobs.hpp"

namespace mr::test {
namespace {

struct Event {
  std::string user;
  int time;
  int id;
};
using Events = std::vector<Event>;
using TextAndNumber = std::pair<std::string, int>;

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(c | 0x20);
  return result;
}

class Ordering : public JobTest {
 protected:
  /// Runs `check` on inputs that are random, sorted, reversed, skewed, all equal, long or empty.
  void for_each_input(const std::function<void()>& check) {
    for (std::uint64_t seed = 0; seed < 21 && !HasFailure(); ++seed) {
      SCOPED_TRACE(fmt::format("seed {}", seed));
      Random random(seed);
      const std::uint64_t shape = seed % 7;
      Lines users(shape == 4 ? 1 : 1 + random.skewed(3000));
      for (std::string& user : users)
        user = std::string(shape == 5 ? 600 : 0, 'x') + random.text(1 + random.below(6), "abAB\x01");
      events.assign(shape == 6 ? seed / 7 : shape == 5 ? 2000 : 12'000, {});
      for (Event& event : events) {
        event = {"u" + users[shape == 3 && random.below(2) == 0 ? 0 : random.below(users.size())] + "u",
                 static_cast<int>(random.below(40)) - 20, 0};
      }
      if (shape == 1 || shape == 2) events = sorted_by([](const Event& event) { return event.user; });
      if (shape == 2) std::reverse(events.begin(), events.end());
      std::string text;
      for (int id = 0; Event & event : events)
        text += fmt::format("{},{},{}\n", event.user, event.time, event.id = id++);
      dir.write("in", text);
      shake(random, text.size());
      check();
    }
  }

  template <class KeyOf>
  [[nodiscard]] Events sorted_by(KeyOf key_of) const {
    Events result = events;
    std::stable_sort(result.begin(), result.end(),
                     [&](const Event& a, const Event& b) { return key_of(a) < key_of(b); });
    return result;
  }

  /// A line for each stretch of `ordered` that has one `group_of`: the first user, then what `show` makes of each.
  template <class GroupOf, class Show>
  static Lines groups(const Events& ordered, GroupOf group_of, Show show) {
    Lines lines;
    for (std::size_t i = 0; i < ordered.size(); ++i) {
      if (i == 0 || group_of(ordered[i]) != group_of(ordered[i - 1])) lines.push_back(ordered[i].user);
      lines.back() += " " + show(ordered[i]);
    }
    return lines;
  }

  static std::string user_of(const Event& event) { return event.user; }
  static std::string time_and_id(const Event& event) { return fmt::format("{}:{}", event.time, event.id); }

  static auto by_user_and_time(Job& job) {
    return job.read_csv<Event>(job.inputs())
        .map([](const Event& event) {
          return std::pair{TextAndNumber{event.user, event.time}, event.id};
        })
        .group_by_key();
  }

  /// Ends the shuffle in a reducer that writes what `groups` makes with `time_and_id`.
  template <class Shuffle>
  static void write_groups(Shuffle shuffle, Job& job) {
    std::move(shuffle)
        .template reduce<std::string>([](const TextAndNumber& first, Group<TextAndNumber, int>& ids, auto& emit) {
          std::string line = first.first;
          for (const int id : ids) line += fmt::format(" {}:{}", ids.key().second, id);
          emit(line);
        })
        .write_text(job.output());
  }

  Events events;
};

TEST_F(Ordering, ASecondarySortOrdersEachWholeGroup) {
  const auto job = [](Job& plan) {
    plan.read_csv<Event>(plan.inputs())
        .secondary_sort(&Event::user, descending(&Event::time))
        .reduce<std::string>([](const std::string& user, auto& group, auto& emit) {
          std::string line = user;
          for (const Event& event : group) line += " " + time_and_id(event);
          emit(line);
        })
        .write_text(plan.output());
  };
  for_each_input([&] {
    const Events ordered = sorted_by([](const Event& event) { return TextAndNumber{event.user, -event.time}; });
    EXPECT_TRUE(sorted(run(job)) == sorted(groups(ordered, user_of, time_and_id)));
  });
}

TEST_F(Ordering, SortedValuesInATotalOrder) {
  const auto job = [](Job& plan) {
    plan.read_csv<Event>(plan.inputs())
        .map([](const Event& event) {
          return std::pair{event.user, std::pair{event.time, event.id}};
        })
        .group_by_key()
        .sort_values()
        .total_order()
        .reduce<std::string>([](const std::string& user, auto& group, auto& emit) {
          std::string line = user;
          for (const auto& [time, id] : group) line += fmt::format(" {}:{}", time, id);
          emit(line);
        })
        .write_text(plan.output());
  };
  for_each_input([&] {
    EXPECT_TRUE(run(job) == groups(sorted_by([](const Event& event) {
                                     return TextAndNumber{event.user, event.time};
                                   }),
                                   user_of, time_and_id));
  });
}

TEST_F(Ordering, GroupingByFirstFieldsShowsEachValuesOwnKey) {
  for_each_input([&] {
    const Lines expected = groups(sorted_by([](const Event& event) {
                                    return TextAndNumber{event.user, event.time};
                                  }),
                                  user_of, time_and_id);
    EXPECT_TRUE(sorted(run([](Job& job) { write_groups(by_user_and_time(job).group_by(first_fields<1>), job); })) ==
                sorted(expected));
    EXPECT_EQ(counters.get(Builtin::REDUCE_INPUT_GROUPS), expected.size());
    EXPECT_TRUE(
        run([](Job& job) {
          write_groups(by_user_and_time(job).group_by(first_fields<1>).total_order({{"uau", 0}, {"ubu", 5}}), job);
        }) == expected);
  });
}

TEST_F(Ordering, AUsersOrderAndGroupingNeverSplitAGroup) {
  const auto less = [](const TextAndNumber& a, const TextAndNumber& b) {
    return TextAndNumber{lower(a.first), -a.second} < TextAndNumber{lower(b.first), -b.second};
  };
  const auto same = [](const TextAndNumber& a, const TextAndNumber& b) { return lower(a.first) == lower(b.first); };
  for_each_input([&] {
    const auto rank = [](const Event& event) { return TextAndNumber{lower(event.user), -event.time}; };
    EXPECT_TRUE(run([&](Job& job) { write_groups(by_user_and_time(job).order_by(less).group_by(same), job); }) ==
                groups(
                    sorted_by(rank), [](const Event& event) { return lower(event.user); }, time_and_id));
    EXPECT_TRUE(run([&](Job& job) { write_groups(by_user_and_time(job).order_by(less), job); }) ==
                groups(sorted_by(rank), rank, time_and_id));
  });
}

TEST_F(Ordering, ATotalOrderIsBalancedAndKeepsAKeyInOnePart) {
  const auto job = [](Job& plan) {
    plan.read_csv<Event>(plan.inputs())
        .key_by(&Event::user)
        .group_by_key()
        .total_order()
        .values()
        .map(user_of)
        .write_text(plan.output());
  };
  for_each_input([&] {
    Lines users;
    for (const Event& event : sorted_by(user_of)) users.push_back(event.user);
    ASSERT_TRUE(run(job) == users);
    std::string last;
    for (const Lines& part : read_parts(out)) {
      if (part.empty()) continue;
      EXPECT_NE(part.front(), std::exchange(last, part.back()));
      const auto before_last_key = static_cast<std::size_t>(std::find(part.begin(), part.end(), last) - part.begin());
      EXPECT_LE(before_last_key, users.size() / *options.reducers);
    }
  });
}

TEST_F(Ordering, ASortWithAComparatorIsStableAndCutsEqualParts) {
  const auto job = [](Job& plan) {
    plan.read_csv<Event>(plan.inputs())
        .sort_with([](const Event& a, const Event& b) { return a.time > b.time; })
        .map(&Event::id)
        .write_text(plan.output());
  };
  for_each_input([&] {
    Lines ids;
    for (const Event& event : sorted_by([](const Event& one) { return -one.time; }))
      ids.push_back(std::to_string(event.id));
    EXPECT_TRUE(run(job) == ids);
    for (const Lines& part : read_parts(out)) EXPECT_LE(part.size() - ids.size() / *options.reducers, 1);
  });
}

TEST_F(Ordering, ACombinedTotalOrderHasTheSamePartsHoweverWorkIsCut) {
  Random random(1);
  dir.write("in", random.text(300'000, "abcdefgh  \n"));
  std::set<std::vector<Lines>> outputs;
  for (int i = 0; i < 6; ++i) {
    shake(random, 300'000);
    run([](Job& job) {
      job.read_lines(job.inputs())
          .flat_map(TokenCounter{})
          .group_by_key()
          .total_order()
          .partitions(4)
          .sum()
          .write_text(job.output());
    });
    outputs.insert(read_parts(out));
  }
  ASSERT_EQ(outputs.size(), 1);
  EXPECT_EQ(outputs.begin()->size(), 4);
}

TEST_F(Ordering, LongEqualLinesCanBeCutToo) {
  options.reducers = 20;
  EXPECT_EQ(run(join_lines(Lines(20'000, std::string(600, 'x'))), sort_lines).size(), 20'000);
  EXPECT_LT(counters.get(Builtin::REDUCE_SHUFFLE_BYTES), 3 * 20'000 * 600) << "not half of them for each reducer";
}

TEST_F(Ordering, OneKeyMayHaveTenTimesTheBudget) {
  options.memory = 1 << 20;
  constexpr std::int64_t kValues = 700'000;  // 16 bytes and more each.
  const Lines lines = run("x\n", [](Job& job) {
    job.read_lines(job.inputs())
        .flat_map<std::pair<std::int64_t, std::int64_t>>([](std::string_view /*line*/, auto& emit) {
          for (std::int64_t i = 0; i < kValues; ++i) emit(7, i * 104'729 % kValues);
        })
        .group_by_key()
        .sort_values()
        .reduce([](std::int64_t /*key*/, auto& values) {
          std::int64_t in_order = 0;
          for (const std::int64_t value : values) in_order += value == in_order ? 1 : 0;
          return in_order;
        })
        .write_text(job.output());
  });
  EXPECT_THAT(lines, ElementsAre("7\t700000"));
}

TEST_F(Ordering, AComparatorThatIsNoStrictWeakOrderLosesNothingSilently) {
  const auto sort_with = [](const std::function<bool(std::string_view, std::string_view)>& less) {
    return [less](Job& job) { job.read_lines(job.inputs()).sort_with(less).write_text(job.output()); };
  };
  const Lines lines = lines_of(Random(1).text(400'000, "abcdefgh\n"));
  EXPECT_THAT(failure_of(join_lines(lines), sort_with(std::less_equal{})), HasSubstr("Compare with <, not with <="));
  EXPECT_THAT(failure_of(sort_with([](auto /*a*/, auto /*b*/) -> bool { throw std::runtime_error("no"); })),
              HasSubstr("comparing keys: no"));

  const auto erratic = sort_with(
      [random = Random(2)](std::string_view a, std::string_view b) mutable { return a != b && random.below(2) == 0; });
  options.memory = 1 << 20;
  options.reducers = 5;
  EXPECT_THAT(failure_of(erratic), HasSubstr("strict weak order"));
  options.reducers = 1;
  EXPECT_TRUE(sorted(run(erratic)) == sorted(lines));
}

using FirstBy = JobTest;

TEST_F(FirstBy, GivesTheStartOfAStableSort) {
  for (const std::size_t count : {0U, 1U, 3U, 40U, 600U, 2000U, 9000U}) {
    Random random(count);
    Lines lines(5000);
    for (std::string& line : lines) line = random.text(2 + random.skewed(30), "abcd");
    shake(random, join_lines(lines).size());
    const Lines first = run(join_lines(lines), [count](Job& job) {
      job.read_lines(job.inputs())
          .first_by(count, [](std::string_view line) { return line.substr(0, 2); })
          .write_text(job.output());
    });
    std::ranges::stable_sort(lines, {}, [](const std::string& line) { return line.substr(0, 2); });
    lines.resize(std::min(count, lines.size()));
    EXPECT_EQ(first, lines) << count;
  }
}

}  // namespace
}  // namespace mr::test
