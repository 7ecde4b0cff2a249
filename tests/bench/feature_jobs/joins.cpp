#include "jobs.hpp"

namespace {

using Named = std::pair<std::int64_t, std::string_view>;
using Link = std::pair<std::int64_t, std::int64_t>;
using Links = mr::Cached<std::int64_t, std::int64_t>;

void any_join(mr::Job& job) {
  const std::string kind = job.config().get("kind", "inner");
  const mr::JoinStrategy strategy = mr::join_strategy(job.config().get("strategy", "auto"));
  const auto left = job.read_csv<Named>(job.input(0));
  const auto right = job.read_csv<Named>(job.input(1));
  if (kind == "inner") left.join(right, strategy).write_text(job.output());
  if (kind == "left") left.left_join(right, strategy).write_text(job.output());
  if (kind == "right") left.right_join(right, strategy).write_text(job.output());
  if (kind == "full") left.full_join(right, strategy).write_text(job.output());
  if (kind == "semi") left.semi_join(right, strategy).write_text(job.output());
  if (kind == "anti") left.anti_join(right, strategy).write_text(job.output());
}

void sort_pairs(mr::Job& job) {
  const auto pairs = job.read_csv<Named>(job.inputs()).group_by_key().pairs();
  job.config().get("to", "text") == "text" ? pairs.write_text(job.output())
                                           : pairs.write(job.output(), mr::MapFileFormat{});
}

void join_sorted_parts(mr::Job& job) {
  job.merge(mr::inner(mr::sorted_parts<std::int64_t, std::string_view>(job.input(0)),
                      mr::sorted_parts<std::int64_t, std::string_view>(job.input(1))))
      .write_text(job.output());
}

void look_up(mr::Job& job) {
  job.read_csv<Named>(job.input(0))
      .map(
          [catalogue = mr::MapFiles<std::int64_t, std::string>(job.input(1))](std::int64_t key, std::string_view name) {
            return std::tuple{key, name, catalogue.first(key)};
          })
      .write_text(job.output());
}

void join_by_text(mr::Job& job) {
  job.read_csv<Event>(job.input(0))
      .key_by(&Event::product)
      .join(job.read_csv<Count>(job.input(1)))
      .map([](std::string_view /*product*/, const Event& event, std::int64_t maker) {
        return std::pair{maker, event.cents};
      })
      .reduce_by_key(std::plus{})
      .write_text(job.output());
}

void count_both(mr::Job& job) {
  mr::cogroup(job.read_csv<Named>(job.input(0)), job.read_csv<Named>(job.input(1)))
      .reduce<std::tuple<std::int64_t, std::int64_t, std::int64_t>>(
          [](std::int64_t key, auto& left, auto& right, auto& emit) {
            emit(key, std::distance(left.begin(), left.end()), std::distance(right.begin(), right.end()));
          })
      .write_text(job.output());
}

std::pair<Links, Links> load_links(mr::Job& job) {
  const auto links = job.read_csv<Link>(job.inputs());
  return {links.cache(), links.map([](std::int64_t from, std::int64_t /*to*/) {
                                return Link{from, from};
                              })
                             .distinct()
                             .cache()};
}

Links spread(mr::Job& job, const Links& links, const Links& labels) {
  return job.read(links)
      .join(job.read(labels))
      .map([](std::int64_t /*from*/, std::int64_t to, std::int64_t label) {
        return Link{to, label};
      })
      .union_with(job.read(labels))
      .group_by_key()
      .min()
      .cache();
}

void save_labels(mr::Job& job, const Links& labels) { job.read(labels).write_text(job.output()); }

}  // namespace

Jobs join_jobs() {
  return {{"join", any_join},  {"sort-pairs", sort_pairs},  {"join-map-side", join_sorted_parts},
          {"lookup", look_up}, {"join-text", join_by_text}, {"cogroup", count_both}};
}

std::vector<mr::NamedJob> label_jobs() { return {{"load", load_links}, {"spread", spread}, {"save", save_labels}}; }

void spread_labels(mr::Session& session) {
  auto [links, labels] = session.run(load_links).value;
  for (int round = 0; round < 5; ++round) labels = session.run(spread, links, labels).value;
  session.run(save_labels, labels);
}
