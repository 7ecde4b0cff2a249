// Joins `id,name,region` customers with their `id,customer,cents` orders. Takes `-D strategy=auto|shuffle|broadcast`.
#include <mr/mr.hpp>

#include "orders.hpp"

void order_join(mr::Job& job) {
  auto names = job.read_csv<Customer>(job.input(0), kCustomerColumns).map([](const Customer& who) {
    return std::pair{who.id, who.name};
  });
  job.read_csv<Order>(job.input(1), kOrderColumns)
      .key_by(&Order::customer)
      .join(names, mr::join_strategy(job.config().get("strategy", "auto")))
      .map([](std::int64_t customer, const Order& order, std::string_view name) {
        return std::tuple{customer, name, order.id, order.cents};
      })
      .write_text(job.output());
}

int main(int argc, char** argv) { return mr::main(argc, argv, order_join); }
