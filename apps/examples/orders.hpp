#pragma once

#include <mr/input.hpp>

#include <cstdint>
#include <string_view>

struct Customer {
  std::int64_t id;
  std::string_view name;
  std::string_view region;
};

struct Order {
  std::int64_t id;
  std::int64_t customer;
  std::int64_t cents;
};

inline const mr::CsvOptions kCustomerColumns{.columns = {"id", "name", "region"}};
inline const mr::CsvOptions kOrderColumns{.columns = {"id", "customer", "cents"}};
