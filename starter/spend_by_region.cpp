#include "spend_by_region.hpp"

struct Customer {
  std::int64_t id;
  std::string_view name, region;
};

struct Order {
  std::int64_t id, customer, cents;
};

void spend_by_region(mr::Job& job) {
  const auto customers = job.read_csv<Customer>(job.input(0)).key_by(&Customer::id);
  job.read_csv<Order>(job.input(1))
      .key_by(&Order::customer)
      .join(customers)
      .map([](std::int64_t /*id*/, const Order& order, const Customer& customer) {
        return std::pair{customer.region, order.cents};
      })
      .reduce_by_key(std::plus{})
      .write_text(job.output());
}
