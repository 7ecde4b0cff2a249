#include <random>

#include "simulation/simulation.hpp"

namespace mr::test {

using namespace detail;  // NOLINT(google-build-using-namespace)

namespace {

/// With a split size of 1, it has that many tasks.
NodeId add_source(Plan& plan, std::uint64_t tasks) { return plan.add({"from", "", MemorySource{tasks, tasks, {}}}); }

ShuffleId add_shuffle(Plan& plan, std::vector<NodeId> inputs, Shuffle shuffle = {}) {
  const ShuffleId id = plan.add(std::move(shuffle));
  plan.add({"", "", Chain{std::move(inputs), id, {}, {}}});
  return id;
}

void add_output(Plan& plan, NodeId input) { plan.add({"", "", Chain{{input}, {}, plan.add_output("out"), {}}}); }

}  // namespace

Scenario random_scenario(std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto below = [&](std::size_t end) { return static_cast<std::uint32_t>(random() % end); };
  Scenario scenario{seed};
  Plan& plan = scenario.plan;
  std::vector<NodeId> datasets;
  for (std::uint32_t sources = 1 + below(2); sources != 0; --sources)
    datasets.push_back(add_source(plan, 1 + below(6)));
  const auto any = [&] { return below(2) == 0 ? datasets.back() : datasets[below(datasets.size())]; };
  for (std::uint32_t steps = 1 + below(4); steps != 0; --steps) {
    const std::uint32_t kind = below(4);
    if (kind == 0) {
      const std::vector sides{add_shuffle(plan, {any()}, {.shares_partitions = true}),
                              add_shuffle(plan, {any()}, {.shares_partitions = true})};
      const JoinStrategy strategy = below(2) == 0 ? JoinStrategy::shuffle : JoinStrategy::broadcast;
      datasets.push_back(plan.add({"join", "", JoinSource{{}, strategy, {}}, sides}));
    } else {
      const std::set inputs{any(), kind == 1 ? any() : datasets.back()};
      const ShuffleId shuffle = add_shuffle(plan, {inputs.begin(), inputs.end()},
                                            {.partitioning = kind == 2 ? Partitioning::by_rank : Partitioning::by_key});
      datasets.push_back(plan.add({"reduce", "", ShuffleSource{}, {shuffle}}));
    }
    if (below(4) == 0) add_output(plan, any());
  }
  add_output(plan, datasets.back());
  if (below(3) == 0) add_shuffle(plan, {any()}, {.kept = KeptShuffle::make(KeptShuffle::Where::workers)});
  if (below(3) == 0) scenario.random_sources = {any(), any()};
  scenario.options = {.reducers = 1 + below(5), .split_size = 1, .workers = 2 + below(4)};
  scenario.slots = 1 + below(3);
  scenario.faults = 1 + below(3);
  scenario.fault_horizon_ms = 500 + below(6000);
  if (below(10) == 0) {
    scenario.has_brief_tasks = true;
    scenario.options.reducers = 20 + below(20);
    scenario.fault_horizon_ms = 50;
  }
  return scenario;
}

Scenario scenario_of_joins(std::uint64_t seed) {
  std::mt19937_64 random(seed);
  Scenario scenario{.seed = seed,
                    .options = {.split_size = 1, .workers = 3},
                    .slots = 2,
                    .largest_run = 200 << 20,
                    .faults = 1,
                    .fault_horizon_ms = 5000};
  Plan& plan = scenario.plan;
  std::vector<NodeId> datasets;
  const auto any = [&] {
    return datasets.empty() || random() % 2 == 0 ? add_source(plan, 1 + random() % 4)
                                                 : datasets[random() % datasets.size()];
  };
  for (std::uint64_t joins = 2 + random() % 4; joins != 0; --joins) {
    const std::set streamed{any(), any()};
    const std::vector sides{add_shuffle(plan, {streamed.begin(), streamed.end()}, {.shares_partitions = true}),
                            add_shuffle(plan, {any()}, {.shares_partitions = true})};
    add_output(plan, datasets.emplace_back(plan.add({"join", "", JoinSource{{}, JoinStrategy::broadcast, {}}, sides})));
  }
  return scenario;
}

Scenario large_scenario(std::uint32_t workers, std::uint32_t tasks) {
  Scenario scenario{.seed = 1,
                    .options = {.reducers = tasks / 2, .split_size = 1, .workers = workers},
                    .slots = 4,
                    .faults = tasks / 1000,
                    .fault_horizon_ms = tasks / workers * 250 + 1,
                    .checks_reads = false};
  Plan& plan = scenario.plan;
  const ShuffleId shuffle = add_shuffle(plan, {add_source(plan, tasks / 2)});
  add_output(plan, plan.add({"reduce", "", ShuffleSource{}, {shuffle}}));
  return scenario;
}

}  // namespace mr::test
