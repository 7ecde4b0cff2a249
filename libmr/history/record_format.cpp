#include "history/record_format.hpp"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <capnp/message.h>
#include <capnp/serialize.h>
#include <fmt/format.h>

#include "encoding/json_text.hpp"
#include "encoding/twins.hpp"
#include "history.capnp.h"

namespace mr::detail {
namespace {

constexpr std::string_view kJobRecordMagic = "mr-job1\n";

template <class Schema, class T>
void write_twin(kj::OutputStream& out, const T& value) {
  capnp::MallocMessageBuilder builder;
  twins::Writer().fill(builder.initRoot<Schema>(), value);
  capnp::writeMessage(out, builder);
}

template <class Schema, class T>
void read_twin(kj::InputStream& in, std::uint64_t file_size, T& value) {
  capnp::InputStreamMessageReader reader(in, {.traversalLimitInWords = file_size / 2});
  twins::Reader({}).get(reader.getRoot<Schema>(), value);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the schema
boost::json::value json_of(const capnp::DynamicValue::Reader& value) {
  using Value = capnp::DynamicValue;
  switch (value.getType()) {
    case Value::BOOL: return value.as<bool>();
    case Value::INT: return value.as<std::int64_t>();
    case Value::UINT: return value.as<std::uint64_t>();
    case Value::FLOAT: return value.as<double>();
    case Value::DATA: {
      const auto text = value.as<capnp::Data>().asChars();
      return boost::json::string(json_text({text.begin(), text.size()}));
    }
    case Value::ENUM: {
      const auto chosen = value.as<capnp::DynamicEnum>();
      return chosen.getSchema().getEnumerants()[chosen.getRaw()].getProto().getName().cStr();
    }
    case Value::LIST: {
      boost::json::array items;
      for (const Value::Reader item : value.as<capnp::DynamicList>()) items.push_back(json_of(item));
      return items;
    }
    default: {
      const auto fields = value.as<capnp::DynamicStruct>();
      boost::json::object members(fields.getSchema().getFields().size());
      for (const auto field : fields.getSchema().getFields())
        members.emplace(field.getProto().getName().cStr(), json_of(fields.get(field)));
      return members;
    }
  }
}

template <class Schema, class T>
std::string twin_as_json(const T& value) {
  capnp::MallocMessageBuilder builder;
  capnp::DynamicStruct::Builder root = builder.initRoot<Schema>();
  twins::Writer().fill(root, value);
  return boost::json::serialize(json_of(root.asReader()));
}

template <class Schema, class T>
std::string twins_as_json(const std::vector<T>& values) {
  std::string json = "[";
  for (const T& value : values) json.append(json.size() == 1 ? "" : ",").append(twin_as_json<Schema>(value));
  return json + "]";
}

}  // namespace

void write_job_record(const File& file, const JobRecord& record) {
  kj::VectorOutputStream out;
  out.write(kJobRecordMagic.data(), kJobRecordMagic.size());
  write_twin<history::Status>(out, record.status);
  write_twin<history::Counts>(out, record.counts);
  write_twin<history::Details>(out, record.details);
  file.write_at(0, {out.getArray().asChars().begin(), out.getArray().size()});
}

JobRecord read_job_record(const File& file, RecordPart up_to) try {
  kj::FdInputStream in(file.descriptor());
  std::string magic(kJobRecordMagic.size(), '\0');
  in.read(magic.data(), magic.size());
  if (magic != kJobRecordMagic) throw Error(file.name() + " is damaged, or was written by a later version of libmr.");
  const std::uint64_t size = file.version().size;
  JobRecord record;
  read_twin<history::Status>(in, size, record.status);
  if (up_to >= RecordPart::counts) read_twin<history::Counts>(in, size, record.counts);
  if (up_to >= RecordPart::details) read_twin<history::Details>(in, size, record.details);
  return record;
} catch (const kj::Exception&) {
  throw Error(file.name() + " is damaged.");
}

std::string to_json(const JobStatus& status) { return twin_as_json<history::Status>(status); }
std::string to_json(const std::vector<JobStatus>& jobs) { return twins_as_json<history::Status>(jobs); }
std::string to_json(const JobCounts& counts) { return twin_as_json<history::Counts>(counts); }
std::string to_json(const JobDetails& details) { return twin_as_json<history::Details>(details); }
std::string to_json(const std::vector<AttemptRecord>& attempts) { return twins_as_json<history::Attempt>(attempts); }

}  // namespace mr::detail
