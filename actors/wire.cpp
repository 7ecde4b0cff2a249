// Messages to and from Cap'n Proto.
#include <capnp/message.h>
#include <capnp/serialize.h>

#include "encoding/twins.hpp"
#include "messages.capnp.h"
#include "messages.hpp"

namespace mr::actors {
namespace {

std::vector<Buffer> encode(const Message& message, capnp::MessageBuilder& builder) {
  twins::Writer writer;
  writer.fill(builder.initRoot<wire::Message>(), message);
  return std::move(writer.blocks);
}

Message decode(capnp::MessageReader& reader, const std::vector<Buffer>& blocks) {
  return twins::Reader(blocks).made<Message>(reader.getRoot<wire::Message>());
}

capnp::FlatArrayMessageReader reader_of(const Frame& frame) {
  const kj::ArrayPtr<const capnp::word> words(reinterpret_cast<const capnp::word*>(frame.message.data()),
                                              frame.message.size() / sizeof(capnp::word));
  // Each field is read once. Much more than that would be a message that points into itself.
  return {words, {.traversalLimitInWords = 2 * words.size()}};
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
  capnp::FlatArrayMessageReader reader = reader_of(frame);
  return decode(reader, frame.blocks);
}

std::size_t kind_of(const Frame& frame) { return reader_of(frame).getRoot<wire::Message>().which(); }

void write_message(int descriptor, const Message& message) {
  capnp::MallocMessageBuilder builder;
  encode(message, builder);
  capnp::writeMessageToFd(descriptor, builder);
}

Message read_message(int descriptor) {
  capnp::StreamFdMessageReader reader(descriptor);
  return decode(reader, {});
}

}  // namespace mr::actors
