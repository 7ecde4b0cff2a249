/// What the samples in the docs take as given.
#pragma once

#include <mr/mr.hpp>

#include <iostream>

struct Customer {
  std::int64_t id;
  std::string_view name, region;
};
struct Order {
  std::int64_t id, customer, cents;
};
struct Sale {
  std::string_view model;
  std::int64_t count;
  std::string_view area;
};
struct Reading {
  int year, temperature;
};
struct Row {
  int year, station;
  bool valid;
};
struct Key {
  int station, time;
};
class Money {
 public:
  static Money from_cents(std::int64_t cents);
  static std::optional<Money> from_string(std::string_view text);
  [[nodiscard]] std::int64_t cents() const;
  [[nodiscard]] std::string to_string() const;
};
struct Record {
  [[nodiscard]] std::string_view quality() const;
};
using UserId = std::int64_t;

void wordcount(mr::Job& job);
void spend_by_region(mr::Job& job);
std::map<int, std::string> read_names(const std::string& path);

extern mr::Job& job;
extern mr::Session& session;
extern mr::Context& context;
extern const Record record;
extern const std::string other;
extern const mr::Dataset<Row> rows;
extern const mr::Dataset<Sale> sales;
extern const mr::Dataset<Reading> readings;
extern const mr::Dataset<std::pair<int, double>> temperatures;
extern const mr::Dataset<std::pair<Key, int>> pairs;
extern const mr::Dataset<std::pair<std::string_view, int>> counts;
extern const mr::Dataset<std::pair<UserId, int>> visits, purchases;
