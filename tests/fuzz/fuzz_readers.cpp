// The libFuzzer target for the reader that MR_FUZZ_READER names: see scripts/fuzz. An input may be refused, but only
// with an Error, and one that is read whole gives the same rows when it is cut.
#include <mr/error.hpp>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/records/row_printer.hpp"
#include "fuzz/readers.hpp"
#include "storage/file.hpp"

namespace {

/// Checksums keep the fuzzer from a record file's rows, so it gives a type and a row directly.
void read_row(std::string_view input) {
  using namespace mr::detail;  // NOLINT(google-build-using-namespace)
  const std::size_t end = std::min(input.find('\n'), input.size());
  TextBuffer text;
  RowPrinter(input.substr(0, end)).print(text, input.substr(end));
  DecodedText unused;
  Decoder<Role::value, Trust::none>(input, unused)
      .read<std::tuple<bool, std::vector<int>, std::variant<char, std::map<int, std::string>>>>();
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const char* const chosen = std::getenv("MR_FUZZ_READER");  // NOLINT(concurrency-mt-unsafe)
  const std::string_view reader = chosen == nullptr ? "lines" : chosen;
  const mr::detail::File file(memfd_create("input", 0), "input");
  file.write_at(0, {data, size});
  const std::string path = "/proc/self/fd/" + std::to_string(file.descriptor());
  std::vector<std::string> whole;
  try {
    if (reader == "rows") return read_row({data, size}), 0;
    whole = mr::test::read_with(reader, path);
  } catch (const mr::Error&) {
    return 0;
  }
  // A value of a SequenceFile can hold its sync.
  if (size < 2 || reader == "sequence") return 0;
  const std::uint64_t cut = 1 + std::hash<std::string_view>()({data, size}) % (size - 1);
  if (mr::test::read_with(reader, path, {cut}) != whole) std::abort();
  return 0;
}
