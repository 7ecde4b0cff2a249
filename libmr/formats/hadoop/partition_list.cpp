#include <mr/split_points.hpp>

#include "formats/file_writer.hpp"
#include "formats/hadoop/sequence_reader.hpp"
#include "formats/hadoop/sequence_writer.hpp"
#include "formats/lone_task.hpp"
#include "task/failure.hpp"

namespace mr::detail {

void read_partition_list(const std::string& path, Writable key_class,
                         const std::function<void(const WritableValue&)>& use) try {
  LoneTask task;
  const Split file{{file_at(path)}};
  SequenceReader reader(file, task, task.pulse, WritableClasses{key_class, Writable::null});
  for (std::span<const WritablePair> pairs; !(pairs = reader.next_batch()).empty();) {
    for (const WritablePair& pair : pairs) use(pair.key);
  }
} catch (...) {
  throw Error(current_failure([&] { return path; }).message);
}

void write_partition_list(const std::string& path, Writable key_class, const std::vector<WritableValue>& keys) {
  LoneTask task;
  SequenceWriter writer(std::make_unique<FileWriter>(NewFileSpec{path, path}, Compression::none, task, task.pulse,
                                                     [](std::uint64_t /*size*/) {}),
                        {{key_class, Writable::null}, Compression::deflate, /*compress_each_record=*/true}, 0);
  for (const WritableValue& key : keys) writer.add({key, {}});
  writer.finish();
}

}  // namespace mr::detail
