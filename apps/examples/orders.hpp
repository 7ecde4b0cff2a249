#pragma once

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
