// sort-lines through a user's comparator, to measure what that costs beside the order of bytes.
#include <mr/mr.hpp>

void sort_with_comparator(mr::Job& job) {
  job.read_lines(job.inputs())
      .sort_with([](std::string_view a, std::string_view b) { return a < b; })
      .write_text(job.output());
}

int main(int argc, char** argv) { return mr::main(argc, argv, sort_with_comparator); }
