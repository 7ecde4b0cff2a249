/// A Streaming job's input and output formats.
#pragma once

#include "streaming/protocol.hpp"
#include "streaming/streaming.hpp"

namespace mr::streaming {

struct HeldPairs {
  KeyValues pairs;
  Holds holds;
};

/// True for the input format whose keys a mapper does not see, unless the job asks for them.
bool reads_plain_text(const Config& properties);

/// Without `needs_keys`, the offsets of lines are left empty.
HeldPairs read_input(Job& job, const Spec& spec, const Config& properties, bool needs_keys);

void write_output(HeldPairs rows, const std::string& directory, const Config& properties);

/// A property that is true or false, in any letter case.
bool flag(const Config& properties, std::string_view name, bool fallback);

/// The last part of the class that a property names.
std::string class_in(const Config& properties, std::string_view name, const char* fallback);

/// Throws UsageError.
[[noreturn]] void refuse_class(std::string_view role, std::string_view name);

}  // namespace mr::streaming
