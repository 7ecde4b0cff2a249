// Ranks the pages of `from,to` links, highest first. Stops after `-D rounds=`, or at a change under `-D tolerance=`.
#include <mr/mr.hpp>

#include <cmath>

using Page = std::string_view;
using Links = mr::Cached<Page, std::vector<std::string>>;
using Ranks = mr::Cached<Page, double>;

constexpr double kDamping = 0.85;

// Every page with the pages that it links to, and a first rank for it.
std::pair<Links, Ranks> load(mr::Job& job) {
  const auto links = job.read_csv<std::pair<Page, Page>>(job.inputs(), {.columns = {"from", "to"}})
                         .flat_map<std::pair<Page, std::optional<Page>>>([](Page from, Page to, auto& emit) {
                           emit(from, to);
                           emit(to, std::nullopt);
                         })
                         .group_by_key()
                         .reduce([](Page /*page*/, auto& targets) {
                           std::vector<std::string> all;
                           for (const std::optional<Page>& target : targets) {
                             if (target) all.emplace_back(*target);
                           }
                           return all;
                         });
  return {links.cache(), links.map_values([](const auto& /*targets*/) { return 1.0; }).cache()};
}

// The new ranks and how much they changed. A page without links keeps its share for itself, so ranks average 1.
std::pair<Ranks, mr::Total<double>> step(mr::Job& job, const Links& links, const Ranks& ranks) {
  const auto next = job.read(links)
                        .join(job.read(ranks))
                        .flat_map<std::pair<Page, double>>(
                            [](Page page, const std::vector<std::string>& targets, double rank, auto& emit) {
                              emit(page, targets.empty() ? rank : 0.0);
                              for (const std::string& target : targets)
                                emit(target, rank / static_cast<double>(targets.size()));
                            })
                        .reduce_by_key(std::plus{})
                        .map_values([](double received) { return 1 - kDamping + kDamping * received; });
  const auto changes =
      next.join(job.read(ranks)).map([](Page /*page*/, double now, double before) { return std::abs(now - before); });
  return {next.cache(), changes.total([](double a, double b) { return std::max(a, b); })};
}

void write_ranks(mr::Job& job, const Ranks& ranks) {
  job.read(ranks)
      .sort_by([](Page page, double rank) {
        return std::pair{mr::Descending{rank}, page};
      })
      .write_text(job.output());
}

int main(int argc, char** argv) {
  return mr::main(argc, argv, {{"load", load}, {"step", step}, {"write", write_ranks}}, [](mr::Session& session) {
    const int rounds = session.config().get("rounds", 100);
    const double tolerance = session.config().get("tolerance", 1e-6);
    auto [links, ranks] = session.run(load).value;
    for (int round = 0; round < rounds; ++round) {
      const auto [next, change] = session.run(step, links, ranks).value;
      ranks = next;
      if (change.value_or(0) < tolerance) break;
    }
    session.run(write_ranks, ranks);
  });
}
