// Puts two outputs of wordcount side by side, without a shuffle. Both need the same --reducers.
#include <mr/mr.hpp>

void compare_counts(mr::Job& job) {
  const auto counts = [&](std::size_t input) {
    return mr::sorted_parts<std::string_view, std::int64_t>(job.input(input));
  };
  job.merge(mr::outer(counts(0), counts(1)))
      .map_values([](const auto& both) {
        return std::pair{std::get<0>(both).value_or(0), std::get<1>(both).value_or(0)};
      })
      .write_text(job.output());
}

int main(int argc, char** argv) { return mr::main(argc, argv, compare_counts); }
