// Joins `id,name,region` with `id,customer,cents`, sums by name and sorts. With `-D gate=DIR`, each worker writes its
// process id there once it has joined a row, and waits for DIR/open. With `-D note=TEXT`, each task that
// joins counts and logs that text, and with `-D fail=true` throws it. With `-D print=true`, the last stage prints.
#include <mr/mr.hpp>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "tags.hpp"

namespace {

struct Customer {
  int id;
  std::string_view name, region;
};
struct Order {
  int id, customer;
  std::int64_t cents;
};

struct Gate {
  std::string directory;
  bool is_open = false;

  void pass(mr::Context& context) {
    if (std::exchange(is_open, true)) return;
    const std::string note = context.config().get("note", "");
    if (!note.empty()) {
      ++context.counter("notes", note);
      context.log(note);
      context.set_status(note);
    }
    if (!directory.empty()) wait(context);
    if (context.config().get("fail", false)) throw mr::Error(note);
  }

  void wait(const mr::Context& context) const {
    const std::ofstream arrival(directory + "/" + std::to_string(getpid()));
    while (!std::filesystem::exists(directory + "/open")) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      context.progress();
    }
  }
};

void spend_by_name(mr::Job& job) {
  const auto customers = job.read_csv<Customer>(job.input(0)).key_by(&Customer::id);
  job.read_csv<Order>(job.input(1))
      .key_by(&Order::customer)
      .join(customers, mr::join_strategy(job.config().get("strategy", "auto")))
      .map([gate = Gate{job.config().get("gate", "")}](int id, const Order& order, const Customer& who,
                                                       mr::Context& context) mutable {
        gate.pass(context);
        context.counter("orders by tag", std::to_string(tag_of(id))) += 1;
        return std::pair{who.name, order.cents};
      })
      .reduce_by_key(std::plus{})
      .sort()
      .filter([prints = job.config().get("print", false)](std::string_view /*name*/, std::int64_t /*cents*/) {
        for (std::FILE* const stream : {stdout, stderr}) {
          if (prints && std::fputs(std::string(100, '#').c_str(), stream) >= 0) static_cast<void>(std::fflush(stream));
        }
        return true;
      })
      .write_text(job.output());
}

}  // namespace

int main(int argc, char** argv) { return mr::main(argc, argv, spend_by_name); }
