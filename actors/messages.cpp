#include "messages.hpp"

#include <capnp/message.h>
#include <capnp/serialize.h>

#include <algorithm>

#include "messages.capnp.h"

namespace mr::actors {
namespace {

capnp::Data::Reader as_data(std::string_view bytes) {
  return {reinterpret_cast<const kj::byte*>(bytes.data()), bytes.size()};
}
std::string text(capnp::Data::Reader bytes) { return {bytes.asChars().begin(), bytes.size()}; }

template <class Items>
unsigned size_of(const Items& items) {
  return static_cast<unsigned>(items.size());
}

/// Writes values into a message, and collects the blocks that go beside it.
class Encoder {
 public:
  using Out = wire::Message::Builder;

  std::vector<Buffer> blocks;

  static void put(Out out, Stop /*stop*/) { out.setStop(); }
  static void put(Out out, Done /*done*/) { out.setDone(); }
  static void put(Out out, Cancel /*cancel*/) { out.setCancel(); }
  static void put(Out out, EvictStore /*evict*/) { out.setEvictStore(); }
  static void put(Out out, const Failure& failure) { put(out.initFailure(), failure); }
  static void put(Out out, DropShuffle drop) { out.setDropShuffle(drop.shuffle); }
  static void put(Out out, const BorrowStore& borrow) { put(out.initBorrowStore(), borrow.attempt); }
  void put(Out out, const RunList& list) { put_all(out.initRunList(size_of(list.slices)), list.slices); }
  void put(Out out, const Blocks& fetched) { put_all(out.initBlocks(size_of(fetched.blocks)), fetched.blocks); }

  void put(Out message, const JobSpec& job) {
    auto out = message.initJobSpec();
    out.setName(as_data(job.name));
    out.setArguments(as_data(job.arguments));
    put_all(out.initPaths(size_of(job.paths)), job.paths);
    put_all(out.initSettings(size_of(job.settings)), job.settings);
    out.setFingerprint(job.fingerprint);
  }

  void put(Out message, const TaskSpec& spec) {
    auto out = message.initStartAttempt();
    put(out.initId(), spec.id);
    put_all(out.initInputs(size_of(spec.inputs)), spec.inputs);
    put_all(out.initShuffles(size_of(spec.shuffles)), spec.shuffles);
    put_all(out.initFiles(size_of(spec.files)), spec.files);
    out.setStageBytes(spec.stage_bytes);
    out.setStageTasks(spec.stage_tasks);
    put_all(out.initNodes(size_of(spec.nodes)), spec.nodes);
    put_all(out.initProbes(size_of(spec.probes)), spec.probes);
  }

  void put(Out message, const AttemptReport& report) {
    auto out = message.initAttemptEnded();
    put(out.initId(), report.id);
    if (report.failure) put(out.initFailure(), *report.failure);
    put_all(out.initShuffles(size_of(report.shuffles)), report.shuffles);
    put_counts(out, report);
    out.setInputDigest(report.input_digest);
    put_all(out.initTables(size_of(report.tables)), report.tables);
  }

  static void put(Out message, const Verdict& verdict) {
    auto out = message.initVerdict();
    put(out.initAttempt(), verdict.attempt);
    out.setCommitted(verdict.committed);
  }

  void put(Out message, const Batch& batch) {
    auto out = message.initBatch();
    out.setShuffle(batch.shuffle);
    put(out.initRun(), batch.run);
    put_all(out.initPartitionRecords(size_of(batch.partition_records)), batch.partition_records);
    out.setSize(batch.size);
    out.setBlockBytes(batch.block_bytes);
    out.setCombinerRuns(static_cast<wire::CombinerRuns>(batch.combiner_runs));
    out.setStageTasks(batch.stage_tasks);
    blocks.push_back(batch.memory);
  }

  void put(Out message, const BatchOutcome& outcome) {
    auto out = message.initBatchOutcome();
    put(out.initSummary(), outcome.summary);
    put_counts(out, outcome);
  }

  void put(Out message, const AddRun& add) {
    auto out = message.initAddRun();
    out.setShuffle(add.shuffle);
    put(out.initRun(), add.run);
    put_all(out.initBlocks(size_of(add.blocks)), add.blocks);
  }

  static void put(Out message, ListRuns list) {
    auto out = message.initListRuns();
    out.setShuffle(list.shuffle);
    out.setPartition(list.partition);
  }

  void put(Out message, const Fetch& fetch) {
    auto out = message.initFetch();
    out.setShuffle(fetch.shuffle);
    put_all(out.initBlocks(size_of(fetch.blocks)), fetch.blocks);
  }

 private:
  template <class List, class Items>
  void put_all(List out, const Items& items) {
    unsigned index = 0;
    for (const auto& item : items) {
      if constexpr (std::is_integral_v<typename Items::value_type>) {
        out.set(index++, item);
      } else if constexpr (std::same_as<typename Items::value_type, std::string>) {
        out.set(index++, as_data(item));
      } else {
        put(out[index++], item);
      }
    }
  }

  template <class Builder, class Counted>
  void put_counts(Builder out, const Counted& counted) {
    put_all(out.initTally(Tally::kSize), counted.tally.values);
    put(out.initCounters(size_of(counted.counters)), counted.counters);
  }

  static void put(capnp::List<wire::Counter>::Builder list, const Counters& counters) {
    unsigned index = 0;
    for (const auto& [group, values] : counters.groups()) {
      for (const auto& [name, value] : values) {
        auto out = list[index++];
        out.setGroup(as_data(group));
        out.setName(as_data(name));
        out.setValue(value);
      }
    }
  }

  static void put(wire::Failure::Builder out, const Failure& failure) {
    out.setKind(static_cast<wire::Failure::Kind>(failure.kind));
    out.setMessage(as_data(failure.message));
  }

  static void put(wire::JobSpec::Setting::Builder out, const Settings::value_type& setting) {
    out.setName(as_data(setting.first));
    out.setValue(as_data(setting.second));
  }

  static void put(wire::AttemptId::Builder out, const AttemptId& id) {
    out.setStage(id.stage);
    out.setTask(id.task);
    out.setAttempt(id.attempt);
  }

  static void put(wire::RunId::Builder out, const RunId& id) {
    put(out.initAttempt(), id.attempt);
    out.setSequence(id.sequence);
  }

  static void put(wire::BlockId::Builder out, const BlockId& id) {
    put(out.initRun(), id.run);
    out.setIndex(id.index);
  }

  void put(wire::BlockHeader::Builder out, const Block& block) {
    out.setPartition(block.partition);
    out.setRecords(block.records);
    out.setSize(block.size);
    blocks.push_back(block.bytes);
    if (!block.spill) return;
    auto spill = out.initSpill();
    spill.setFile(block.spill->range.file);
    spill.setOffset(block.spill->range.offset);
    spill.setSize(block.spill->range.size);
    spill.setChecksum(block.spill->checksum);
  }

  void put(wire::FetchedBlock::Builder out, const FetchedBlock& fetched) {
    put(out.initId(), fetched.id);
    put(out.initHeader(), fetched.block);
  }

  static void put(wire::RunSlice::Builder out, const RunSlice& slice) {
    put(out.initRun(), slice.run);
    out.setFirst(slice.first);
    out.setEnd(slice.end);
    out.setLargestBlock(slice.largest_block);
  }

  static void put(wire::RunSummary::Fence::Builder out, const Fence& fence) {
    if (fence.key) out.setKey(as_data(*fence.key));
    out.setRecords(fence.records);
    out.setBlocks(fence.blocks);
    out.setLargestBlock(fence.largest_block);
  }

  void put(wire::RunSummary::Builder out, const RunSummary& summary) {
    out.setBytes(summary.bytes);
    out.setDigest(summary.digest);
    out.setRecords(summary.records);
    out.setLargestBlock(summary.largest_block);
    put_all(out.initFences(size_of(summary.fences)), summary.fences);
  }

  static void put(wire::Segment::Builder out, const Segment& segment) {
    out.setName(as_data(segment.file.name));
    out.setPath(as_data(segment.file.path));
    out.setCompression(static_cast<wire::Segment::Compression>(segment.file.compression));
    out.setIsStream(segment.file.is_stream);
    out.setSize(segment.file.version.size);
    out.setModifiedNs(segment.file.version.modified_ns);
    out.setStart(segment.start);
    out.setEnd(segment.end);
  }

  void put(wire::TaskInput::Builder out, const TaskInput& input) {
    if (const auto* split = std::get_if<Split>(&input)) return put_all(out.initSplit(size_of(*split)), *split);
    if (const auto* rows = std::get_if<RowRange>(&input)) {
      auto range = out.initRowRange();
      range.setFirst(rows->first);
      return range.setEnd(rows->end);
    }
    const auto& [shuffle, part] = std::get<ShuffleInput>(input);
    out.setShuffle(shuffle);
    if (const auto* keys = std::get_if<KeyPartition>(&part)) {
      auto partition = out.initKeyPartition();
      partition.setPartition(keys->partition);
      partition.setRuns(keys->runs);
    } else {
      const auto& ranks = std::get<RankRange>(part);
      auto range = out.initRankRange();
      put_all(range.initSlices(size_of(ranks.slices)), ranks.slices);
      range.setSkip(ranks.skip);
      range.setCount(ranks.count);
    }
  }

  static void put(wire::TaskSpec::ShuffleTarget::Builder out, const ShuffleTarget& target) {
    out.setShuffle(target.shuffle);
    out.setPartitions(target.partitions);
    out.setReaders(target.readers);
    out.setCombinerRuns(static_cast<wire::CombinerRuns>(target.combiner_runs));
    out.setInPlace(target.in_place);
  }

  static void put(wire::TaskSpec::Probe::Builder out, const ProbeSpec& probe) {
    out.setJoin(probe.join);
    out.setTableSide(probe.table_side);
    out.setPartitions(probe.partitions);
    out.setRuns(probe.runs);
  }

  static void put(wire::AttemptReport::TableUse::Builder out, const TableUse& use) {
    out.setShuffle(use.shuffle);
    out.setMatchedRows(use.matched_rows);
  }

  static void put(wire::TaskSpec::FileTarget::Builder out, const FileTarget& target) {
    out.setOutput(target.output);
    out.setPath(as_data(target.path));
  }

  void put(wire::AttemptReport::ShuffleOutput::Builder out, const ShuffleOutput& output) {
    out.setShuffle(output.shuffle);
    put_all(out.initRuns(size_of(output.runs)), output.runs);
  }
};

/// The reverse of Encoder.
class Decoder {
 public:
  explicit Decoder(const std::vector<Buffer>& blocks) : blocks_(blocks) {}

  Message get(wire::Message::Reader in) {
    switch (in.which()) {
      case wire::Message::STOP: return Stop{};
      case wire::Message::DONE: return Done{};
      case wire::Message::FAILURE: return get(in.getFailure());
      case wire::Message::JOB_SPEC: return get(in.getJobSpec());
      case wire::Message::START_ATTEMPT: return get(in.getStartAttempt());
      case wire::Message::ATTEMPT_ENDED: return get(in.getAttemptEnded());
      case wire::Message::CANCEL: return Cancel{};
      case wire::Message::EVICT_STORE: return EvictStore{};
      case wire::Message::VERDICT: return Verdict{get(in.getVerdict().getAttempt()), in.getVerdict().getCommitted()};
      case wire::Message::DROP_SHUFFLE: return DropShuffle{in.getDropShuffle()};
      case wire::Message::BATCH: return get(in.getBatch());
      case wire::Message::BATCH_OUTCOME: return get(in.getBatchOutcome());
      case wire::Message::ADD_RUN: return get(in.getAddRun());
      case wire::Message::LIST_RUNS: return ListRuns{in.getListRuns().getShuffle(), in.getListRuns().getPartition()};
      case wire::Message::RUN_LIST: return RunList{get_all<RunSlice>(in.getRunList())};
      case wire::Message::FETCH: return Fetch{in.getFetch().getShuffle(), get_all<BlockId>(in.getFetch().getBlocks())};
      case wire::Message::BLOCKS: return Blocks{get_all<FetchedBlock>(in.getBlocks())};
      case wire::Message::BORROW_STORE: return BorrowStore{get(in.getBorrowStore())};
    }
    throw Error("a message is of an unknown kind.");
  }

 private:
  template <class T, class List>
  std::vector<T> get_all(List list) {
    std::vector<T> items;
    items.reserve(list.size());
    for (const auto item : list) items.push_back(get(item));
    return items;
  }

  Buffer next_block() { return blocks_.at(blocks_taken_++); }

  static std::uint32_t get(std::uint32_t number) { return number; }
  static std::string get(capnp::Data::Reader bytes) { return text(bytes); }
  static Failure get(wire::Failure::Reader in) {
    return {static_cast<Failure::Kind>(in.getKind()), text(in.getMessage())};
  }
  static AttemptId get(wire::AttemptId::Reader in) { return {in.getStage(), in.getTask(), in.getAttempt()}; }
  static RunId get(wire::RunId::Reader in) { return {get(in.getAttempt()), in.getSequence()}; }
  static BlockId get(wire::BlockId::Reader in) { return {get(in.getRun()), in.getIndex()}; }
  static RunSlice get(wire::RunSlice::Reader in) {
    return {get(in.getRun()), in.getFirst(), in.getEnd(), in.getLargestBlock()};
  }
  static Fence get(wire::RunSummary::Fence::Reader in) {
    return {in.hasKey() ? std::optional(text(in.getKey())) : std::nullopt, in.getRecords(), in.getBlocks(),
            in.getLargestBlock()};
  }
  static ShuffleTarget get(wire::TaskSpec::ShuffleTarget::Reader in) {
    return {in.getShuffle(), in.getPartitions(), in.getReaders(), static_cast<CombinerRuns>(in.getCombinerRuns()),
            in.getInPlace()};
  }
  static ProbeSpec get(wire::TaskSpec::Probe::Reader in) {
    return {in.getJoin(), in.getTableSide(), in.getPartitions(), in.getRuns()};
  }
  static TableUse get(wire::AttemptReport::TableUse::Reader in) { return {in.getShuffle(), in.getMatchedRows()}; }
  static FileTarget get(wire::TaskSpec::FileTarget::Reader in) { return {in.getOutput(), text(in.getPath())}; }
  RunSummary get(wire::RunSummary::Reader in) {
    return {in.getBytes(), get_all<Fence>(in.getFences()), in.getDigest(), in.getRecords(), in.getLargestBlock()};
  }
  ShuffleOutput get(wire::AttemptReport::ShuffleOutput::Reader in) {
    return {in.getShuffle(), get_all<RunSummary>(in.getRuns())};
  }
  FetchedBlock get(wire::FetchedBlock::Reader in) { return {get(in.getId()), get(in.getHeader())}; }
  AddRun get(wire::AddRun::Reader in) { return {in.getShuffle(), get(in.getRun()), get_all<Block>(in.getBlocks())}; }
  BatchOutcome get(wire::BatchOutcome::Reader in) {
    return {get(in.getSummary()), get(in.getTally()), get(in.getCounters())};
  }

  static Counters get(capnp::List<wire::Counter>::Reader in) {
    Counters counters;
    for (const auto counter : in) counters.add(text(counter.getGroup()), text(counter.getName()), counter.getValue());
    return counters;
  }

  static Tally get(capnp::List<std::uint64_t>::Reader in) {
    Tally tally;
    for (unsigned i = 0; i < in.size(); ++i) tally.values.at(i) = in[i];
    return tally;
  }

  JobSpec get(wire::JobSpec::Reader in) {
    JobSpec job{
        text(in.getName()), text(in.getArguments()), get_all<std::string>(in.getPaths()), {}, in.getFingerprint()};
    for (const auto setting : in.getSettings()) job.settings[text(setting.getName())] = text(setting.getValue());
    return job;
  }

  Block get(wire::BlockHeader::Reader in) {
    Block block{in.getPartition(), in.getRecords(), in.getSize(), std::nullopt, next_block()};
    const auto spill = in.getSpill();
    if (in.hasSpill()) block.spill = {{spill.getFile(), spill.getOffset(), spill.getSize()}, spill.getChecksum()};
    return block;
  }

  static Segment get(wire::Segment::Reader in) {
    return {{text(in.getName()),
             text(in.getPath()),
             static_cast<Compression>(in.getCompression()),
             in.getIsStream(),
             {in.getSize(), in.getModifiedNs()}},
            in.getStart(),
            in.getEnd()};
  }

  TaskInput get(wire::TaskInput::Reader in) {
    if (in.isSplit()) return get_all<Segment>(in.getSplit());
    if (in.isRowRange()) return RowRange{in.getRowRange().getFirst(), in.getRowRange().getEnd()};
    if (in.isKeyPartition())
      return ShuffleInput{in.getShuffle(),
                          KeyPartition{in.getKeyPartition().getPartition(), in.getKeyPartition().getRuns()}};
    if (!in.isRankRange()) throw Error("a task's input is of an unknown kind.");
    const auto range = in.getRankRange();
    return ShuffleInput{in.getShuffle(),
                        RankRange{get_all<RunSlice>(range.getSlices()), range.getSkip(), range.getCount()}};
  }

  TaskSpec get(wire::TaskSpec::Reader in) {
    return {get(in.getId()),
            get_all<NodeId>(in.getNodes()),
            get_all<TaskInput>(in.getInputs()),
            get_all<ShuffleTarget>(in.getShuffles()),
            get_all<FileTarget>(in.getFiles()),
            get_all<ProbeSpec>(in.getProbes()),
            in.getStageBytes(),
            in.getStageTasks()};
  }

  AttemptReport get(wire::AttemptReport::Reader in) {
    return {get(in.getId()),
            in.hasFailure() ? std::optional(get(in.getFailure())) : std::nullopt,
            get_all<ShuffleOutput>(in.getShuffles()),
            get(in.getTally()),
            get(in.getCounters()),
            in.getInputDigest(),
            get_all<TableUse>(in.getTables())};
  }

  Batch get(wire::Batch::Reader in) {
    return {in.getShuffle(), get(in.getRun()),   get_all<std::uint32_t>(in.getPartitionRecords()), in.getSize(),
            next_block(),    in.getBlockBytes(), static_cast<CombinerRuns>(in.getCombinerRuns()),  in.getStageTasks()};
  }

  const std::vector<Buffer>& blocks_;
  std::size_t blocks_taken_ = 0;
};

std::vector<Buffer> encode(const Message& message, capnp::MessageBuilder& builder) {
  Encoder encoder;
  std::visit([&](const auto& body) { encoder.put(builder.initRoot<wire::Message>(), body); }, message);
  return std::move(encoder.blocks);
}

}  // namespace

Frame to_frame(const Message& message) {
  constexpr unsigned kUsualWords = 64;
  capnp::MallocMessageBuilder builder(kUsualWords);
  std::vector<Buffer> blocks = encode(message, builder);
  const auto words = std::make_shared<kj::Array<capnp::word>>(capnp::messageToFlatArray(builder));
  return {{{words, words->asChars().begin()}, words->asChars().size()}, std::move(blocks)};
}

Message from_frame(const Frame& frame) {
  const kj::ArrayPtr<const capnp::word> words(reinterpret_cast<const capnp::word*>(frame.message.data()),
                                              frame.message.size() / sizeof(capnp::word));
  // Some fields are read twice. More than that would be a message that points into itself.
  capnp::FlatArrayMessageReader reader(words, {.traversalLimitInWords = 4 * words.size()});
  return Decoder(frame.blocks).get(reader.getRoot<wire::Message>());
}

void write_message(int descriptor, const Message& message) {
  capnp::MallocMessageBuilder builder;
  encode(message, builder);
  capnp::writeMessageToFd(descriptor, builder);
}

Message read_message(int descriptor) {
  capnp::StreamFdMessageReader reader(descriptor);
  return Decoder({}).get(reader.getRoot<wire::Message>());
}

}  // namespace mr::actors
