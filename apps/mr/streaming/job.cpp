#include <fmt/core.h>

#include "streaming/aggregate.hpp"
#include "streaming/files.hpp"
#include "streaming/properties.hpp"

namespace mr::streaming {
namespace {

/// A pair under bytes that sort as its key does.
using Sortable = std::pair<std::string_view, KeyValue>;
using SortKey = std::function<std::string_view(std::string_view)>;

KeyValue pair_in(const Sortable& sortable) { return sortable.second; }

class StreamingJob {
 public:
  StreamingJob(Job& job, const Spec& spec) : job_(job), spec_(spec), properties_(spec.properties) {}

  void build() {
    job_.use_plain_part_names();
    HeldPairs rows = mapped();
    if (reducers_ != 0 && (spec_.reducer == "aggregate" || hadoop_class(spec_.reducer) == "ValueAggregatorReducer")) {
      if (sort_key(Holds::text)) throw UsageError("-reducer aggregate takes no key comparator.");
      rows = {aggregate(std::move(rows.pairs), reducers_, partitioner(Holds::text)), Holds::text};
    } else if (reducers_ != 0) {
      rows = reduced(shuffled(std::move(rows)));
    }
    write_output(std::move(rows), spec_.output, properties_);
  }

 private:
  [[nodiscard]] Command command(const std::string& line, const std::string& step) const {
    Command made(line);
    made.environment = spec_.environment;
    made.environment.merge(as_environment(spec_.properties));
    if (protocol_of(properties_, step + ".output") == Protocol::rawbytes) made.output = Command::Output::sized_pairs;
    made.runs_without_input = step == "map";
    made.must_succeed = flag(properties_, "stream.non.zero.exit.is.failure", true);
    made.reporter_prefix = properties_.get("stream.stderr.reporter.prefix", made.reporter_prefix);
    if (const auto timeout = properties_.find<std::uint32_t>("mapreduce.task.timeout"))
      made.timeout = std::chrono::milliseconds(*timeout);
    return made;
  }

  [[nodiscard]] HeldPairs piped(HeldPairs rows, const std::string& line, const std::string& step,
                                bool ignores_key) const {
    const PairReader read(properties_, step);
    const PairWriter write(properties_, step, rows.holds, ignores_key);
    return {std::move(rows.pairs).flat_map(Pipe(command(line, step), write, read)), read.holds()};
  }

  [[nodiscard]] HeldPairs selected(KeyValues pairs, const std::string& step, bool ignores_key) const {
    std::string separator = properties_.get("mapreduce.fieldsel.data.field.separator", "\t");
    if (separator.find_first_of("\\[](){}*+?|^$") != std::string::npos)
      throw UsageError("-D mapreduce.fieldsel.data.field.separator is plain text here, not a pattern.");
    FieldSelection select(
        properties_.get(fmt::format("mapreduce.fieldsel.{}.output.key.value.fields.spec", step), ":0-"),
        std::move(separator));
    return {std::move(pairs).map([select, ignores_key](std::string_view key, std::string_view value) mutable {
              return ignores_key ? select(value) : select(key, value);
            }),
            Holds::text};
  }

  [[nodiscard]] HeldPairs mapped() const {
    const std::optional<std::string> java = spec_.mapper.empty() ? "IdentityMapper" : hadoop_class(spec_.mapper);
    const bool ignores_key = java ? reads_plain_text(properties_)
                                  : flag(properties_, "stream.map.input.ignoreKey", reads_plain_text(properties_));
    HeldPairs rows =
        read_input(job_, spec_, properties_, !ignores_key || java == "IdentityMapper" || java == "InverseMapper");
    if (!java) return piped(std::move(rows), spec_.mapper, "map", ignores_key);
    if (java == "IdentityMapper") return rows;
    if (java == "InverseMapper") return {std::move(rows.pairs).map(inverse), Holds::text};
    if (java == "FieldSelectionMapReduce") return selected(std::move(rows.pairs), "map", ignores_key);
    const Dataset<std::string_view> lines = std::move(rows.pairs).map(&KeyValue::second);
    const auto once = [](std::string_view text, std::int64_t /*one*/) { return KeyValue{text, "1"}; };
    if (java == "TokenCountMapper") return {lines.flat_map(TokenCounter{}).map(once), Holds::text};
    if (java != "RegexMapper") refuse_class("mapper", spec_.mapper);
    const RegexMatches matches(properties_.require("mapreduce.mapper.regex"),
                               properties_.get("mapreduce.mapper.regexmapper..group", 0));
    return {lines.flat_map(matches).map(once), Holds::text};
  }

  [[nodiscard]] KeyFields key_fields(const std::string& options) const {
    const std::string separator = properties_.get("mapreduce.map.output.key.field.separator", "\t");
    if (separator.size() != 1) throw UsageError("-D mapreduce.map.output.key.field.separator is one byte.");
    return KeyFields(options, separator.front());
  }

  [[nodiscard]] Partitioner partitioner(Holds holds) const {
    const std::string name = class_in(properties_, "mapred.partitioner.class", "HashPartitioner");
    if (name == "HashPartitioner") {
      if (holds != Holds::offset_and_text) return hadoop_hash;
      return [](std::string_view key, std::uint32_t count) { return hadoop_hash(parse<std::int64_t>(key), count); };
    }
    if (name != "KeyFieldBasedPartitioner") refuse_class("partitioner", name);
    const std::uint32_t first_fields = properties_.get("num.key.fields.for.partition", 0U);
    return std::bind_front(
        &KeyFields::partition,
        key_fields(first_fields != 0 ? fmt::format("-k1,{}", first_fields)
                                     : properties_.get("mapreduce.partition.keypartitioner.options", "")));
  }

  /// Unset for the order of the key's own bytes.
  [[nodiscard]] SortKey sort_key(Holds holds) const {
    const std::string name = class_in(properties_, "mapreduce.job.output.key.comparator.class", "");
    if (name.empty() && holds != Holds::offset_and_text) return {};
    if (!name.empty() && name != "KeyFieldBasedComparator") refuse_class("comparator", name);
    return std::bind_front(
        &KeyFields::sort_key,
        key_fields(name.empty() ? "-n" : properties_.get("mapreduce.partition.keycomparator.options", "")));
  }

  /// A combiner that is one of Hadoop's classes is left out, as any combiner may be.
  template <class Row, class ToPair, class FromPair>
  [[nodiscard]] auto sorted(Dataset<Row> rows, Holds holds, ToPair to_pair, FromPair from_pair) const {
    auto shuffle = std::move(rows).group_by_key().partitions(reducers_);
    if (reducers_ > 1) {
      shuffle = std::move(shuffle).partition_by(
          [partition = partitioner(holds), to_pair](std::string_view key, const auto& value, std::uint32_t count) {
            return partition(to_pair(Row{key, value}).first, count);
          });
    }
    if (!spec_.combiner.empty() && !hadoop_class(spec_.combiner)) {
      const auto write = [write_pair = PairWriter(properties_, "reduce", holds, false), to_pair](
                             const Row& row, PipeInput& input) { write_pair(to_pair(row), input); };
      const auto read = [read_pair = PairReader(properties_, "reduce"), from_pair](std::string_view record) mutable {
        return from_pair(read_pair(record));
      };
      shuffle = std::move(shuffle).combine_with(Pipe(command(spec_.combiner, "reduce"), write, read));
    }
    return std::move(shuffle).pairs();
  }

  [[nodiscard]] HeldPairs shuffled(HeldPairs rows) const {
    static_cast<void>(partitioner(rows.holds));
    const SortKey key_of = sort_key(rows.holds);
    if (!key_of)
      return {sorted(std::move(rows.pairs), rows.holds, std::identity(), [](const KeyValue& pair) { return pair; }),
              rows.holds};
    const auto sortable = [key_of](const KeyValue& pair) { return Sortable{key_of(pair.first), pair}; };
    return {sorted<Sortable>(std::move(rows.pairs).map(sortable), rows.holds, pair_in, sortable).map(pair_in),
            rows.holds};
  }

  [[nodiscard]] HeldPairs reduced(HeldPairs rows) const {
    const std::optional<std::string> java = spec_.reducer.empty() ? "IdentityReducer" : hadoop_class(spec_.reducer);
    if (!java) return piped(std::move(rows), spec_.reducer, "reduce", false);
    if (java == "IdentityReducer") return rows;
    if (java == "FieldSelectionMapReduce") return selected(std::move(rows.pairs), "reduce", false);
    if (java != "LongSumReducer") refuse_class("reducer", spec_.reducer);
    return {std::move(rows.pairs).flat_map(SumOfNeighbours{}), Holds::text};
  }

  /// Sums the values of each stretch of equal keys.
  struct SumOfNeighbours {
    using Emits = KeyValue;

    void operator()(std::string_view next, std::string_view value, auto& emit) {
      if (key != next) {
        cleanup(emit);
        key = next;
      }
      if (__builtin_add_overflow(sum, parse<std::int64_t>(value), &sum)) throw Error("the sum leaves 64 bits.");
    }
    void cleanup(auto& emit) {
      if (key) emit(*key, std::to_string(std::exchange(sum, 0)));
    }

    std::optional<std::string> key{};
    std::int64_t sum = 0;
  };

  Job& job_;
  const Spec& spec_;
  const Config properties_;
  const std::uint32_t reducers_ = properties_.require<std::uint32_t>("mapreduce.job.reduces");
};

}  // namespace

void build_job(Job& job, const Spec& spec) { StreamingJob(job, spec).build(); }

}  // namespace mr::streaming
