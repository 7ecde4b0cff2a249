/// Copies of inputs that cannot be read again, or not from where the tasks run.
#pragma once

#include <functional>

#include "storage/input_files.hpp"

namespace mr::detail {

/// A file for the copy of a stream, and a path by which it can be opened again.
struct Spool {
  File file;
  std::string path;
};
using MakeSpool = std::function<Spool()>;

/// Gives `use` all of the file as it is stored.
void read_stored(const InputFile& file, Pulse& pulse, const std::function<void(std::string_view)>& use);

/// Copies the file as it is stored.
void copy_stored(const InputFile& file, Pulse& pulse, const File& copy);

/// A nameless one, which other processes of this host can open too.
MakeSpool spool_in(const std::string& scratch_directory);

enum class Readers { this_process, other_processes };

/// Copies each stream that may be read more than once, and points its entries at the copy. For other processes that
/// is every stream, and paths become absolute. The copies last as long as the returned files.
std::vector<Spool> prepare_inputs(std::vector<InputList>& inputs, Readers readers, const MakeSpool& make_spool,
                                  Pulse& pulse);

}  // namespace mr::detail
