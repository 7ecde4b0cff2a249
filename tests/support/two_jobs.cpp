#include "two_jobs.hpp"

#include <iostream>

int main(int argc, char** argv) try {
  mr::init(argc, argv, {{"search", mr::test::search}, {"differs-by-process", mr::test::differs_by_process}});
  mr::Session session(mr::parse_command_line(argc, argv));
  const mr::Result result = session.run(mr::test::search, {{"a", "b"}, 3});
  std::cout << "the driver found " << result.counters.get(mr::Builtin::MAP_OUTPUT_RECORDS) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
