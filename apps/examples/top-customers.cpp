// Each region's ten biggest spenders, from `id,name,region` customers and `id,customer,cents` orders.
#include <mr/mr.hpp>

#include "orders.hpp"

struct Spender {
  std::int64_t total;
  mr::Descending<std::int64_t> id;  // So that the lower id wins a tie.
  std::string_view name;
};

void top_customers(mr::Job& job) {
  auto customers = job.read_csv<Customer>(job.input(0), kCustomerColumns).key_by(&Customer::id);
  job.read_csv<Order>(job.input(1), kOrderColumns)
      .map([](const Order& order) {
        return std::pair{order.customer, order.cents};
      })
      .reduce_by_key(std::plus{})
      .join(customers, mr::join_strategy(job.config().get("strategy", "auto")))
      .map([](std::int64_t id, std::int64_t total, const Customer& who) {
        return std::pair{who.region, Spender{total, {id}, who.name}};
      })
      .group_by_key()
      .top(10)
      .map([](std::string_view region, const Spender& who) {
        return std::tuple{region, who.name, who.total};
      })
      .write_text(job.output());
}

int main(int argc, char** argv) { return mr::main(argc, argv, top_customers); }
