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

}  // namespace mr::streaming
