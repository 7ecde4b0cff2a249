// Counts the words of text files.
#include <mr/mr.hpp>

void wordcount(mr::Job& job) {
  job.read_lines(job.inputs())
      .flat_map(mr::words)
      .map([](std::string_view word) {
        return std::pair{word, std::int64_t{1}};
      })
      .reduce_by_key(std::plus{})
      .write_text(job.output());
}

int main(int argc, char** argv) { return mr::main(argc, argv, wordcount); }
