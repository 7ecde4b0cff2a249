#include <mr/detail/text_format.hpp>
#include <mr/error.hpp>
#include <mr/map_files.hpp>

#include "commands.hpp"
#include "formats/hadoop/writables.hpp"
#include "formats/print_files.hpp"

namespace mr::tool {
namespace {

void look_up(const std::string& directory, const std::string& key_text, bool wants_all) {
  const detail::MapFileSet files(directory, std::nullopt);
  std::string storage;
  const detail::WritableValue key = detail::parse_writable(files.classes().key, key_text, storage);
  bool is_found = false;
  files.find(key, std::nullopt, [&](const detail::WritableValue& value) {
    detail::TextBuffer line;
    detail::print_pair(line, files.classes(), {key, value});
    line.put('\n');
    print(line.text());
    is_found = true;
    return wants_all;
  });
  if (!is_found) throw Error(directory + ": there is no key " + detail::in_quotes(key_text) + ".");
}

}  // namespace

void add_file_commands(CLI::App& tool) {
  struct Arguments {
    std::vector<std::string> paths;
    std::string directory;
    std::string key;
    bool facts_only = false;
    bool wants_all = false;
  };
  const auto given = std::make_shared<Arguments>();

  CLI::App& cat = *tool.add_subcommand("cat", "Print files or whole outputs as text, whatever their format and codec");
  cat.add_option("PATH", given->paths, "A file, a directory or a glob")->required();
  cat.add_flag("--info", given->facts_only, "Print only what each file says of itself");
  cat.callback([given] { detail::print_files(given->paths, given->facts_only, print); });

  CLI::App& lookup = *tool.add_subcommand("lookup", "Print the first record of a key in an output of MapFiles");
  lookup.add_option("DIR", given->directory, "The output")->required();
  lookup.add_option("KEY", given->key, "As `mr cat` prints it")->required();
  lookup.add_flag("--all", given->wants_all, "Print all of its records");
  lookup.callback([given] { look_up(given->directory, given->key, given->wants_all); });
}

}  // namespace mr::tool
