// For each word, the files that it is in and how often.
#include <mr/mr.hpp>

void inverted_index(mr::Job& job) {
  using Posting = std::pair<std::string_view, std::string_view>;  // A word and a file.
  job.read_lines(job.inputs())
      .flat_map<std::pair<Posting, std::int64_t>>([](std::string_view line, auto& emit, mr::Context& context) {
        const std::string_view file = context.file();
        for (const std::string_view word : mr::words(line)) emit(Posting{word, file}, 1);
      })
      .reduce_by_key(std::plus{})
      .map([](const Posting& posting, std::int64_t count) {
        return std::pair{posting.first, std::pair{posting.second, count}};
      })
      .group_by_key()
      .reduce([](std::string_view /*word*/, auto& files) {
        return std::map<std::string, std::int64_t>(files.begin(), files.end());
      })
      .write_text(job.output());
}

int main(int argc, char** argv) { return mr::main(argc, argv, inverted_index); }
