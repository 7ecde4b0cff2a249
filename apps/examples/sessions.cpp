// For each user in `user,seconds,page` rows: the number of sessions, and of clicks.
#include <mr/mr.hpp>

struct Click {
  std::string_view user;
  std::int64_t seconds;
  std::string_view page;
};

constexpr std::int64_t kLongestPause = 1800;

void sessions(mr::Job& job) {
  job.read_csv<Click>(job.inputs(), {.columns = {"user", "seconds", "page"}})
      .map([](const Click& click) {
        return std::pair{click.user, click.seconds};
      })
      .group_by_key()
      .sort_values()
      .reduce([](std::string_view /*user*/, auto& times) {
        std::int64_t starts = 0;
        std::int64_t clicks = 0;
        std::int64_t last = 0;
        for (const std::int64_t time : times) {
          starts += clicks++ == 0 || time - last > kLongestPause;
          last = time;
        }
        return std::pair{starts, clicks};
      })
      .write_text(job.output());
}

int main(int argc, char** argv) { return mr::main(argc, argv, sessions); }
