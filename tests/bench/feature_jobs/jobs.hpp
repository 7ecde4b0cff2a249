/// The jobs of tests/bench/features, which defines each in SQL.
#pragma once

#include <mr/mr.hpp>

using Jobs = std::map<std::string, void (*)(mr::Job&)>;
using Count = std::pair<std::string_view, std::int64_t>;

struct Event {
  std::int64_t shop;
  std::string_view product;
  std::int64_t day, cents;
};

Jobs aggregation_jobs();
Jobs join_jobs();
Jobs format_jobs();
Jobs extreme_jobs();

/// Five rounds in which each node takes the least label among its own and its neighbours'.
void spread_labels(mr::Session& session);
std::vector<mr::NamedJob> label_jobs();
