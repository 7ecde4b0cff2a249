// Counts the matches of `-D pattern=REGEX`, or of its `-D group=N`, and lists them from the most frequent.
#include <mr/mr.hpp>

void grep(mr::Job& job) {
  job.read_lines(job.inputs())
      .flat_map(mr::RegexMatches(job.config().require("pattern"), job.config().get("group", 0)))
      .reduce_by_key(std::plus{})
      .map(mr::inverse)
      .sort_by([](std::int64_t count, std::string_view match) {
        return std::pair{mr::Descending{count}, match};
      })
      .write_text(job.output());
}

int main(int argc, char** argv) { return mr::main(argc, argv, grep); }
