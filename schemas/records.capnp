@0xb6f04c1e9a73d285;
# libmr's record file. Users keep these, so the schema grows only by new ordinals.
#
# A file is a Header, any number of Blocks and an End, each in a frame. Numbers are little-endian:
#
#   8 bytes  89 4D 52 52 45 43 0D 0A
#   8 bytes  the frame's own offset in the file
#   8 bytes  CRC-64/XZ of the message, from the seed 1
#   4 bytes  the size of the message
#   4 bytes  the low half of that CRC of the 28 bytes before
#   the message: a Frame, unpacked
#
# A frame belongs to the split that has its first byte. Its offset tells it from a frame that a row holds.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("mr::stored");

struct Frame {
  union {
    header @0 :Header;
    block @1 :Block;
    end @2 :End;
  }
}

struct Header {
  version @0 :UInt32;  # 1
  type @1 :Data;       # Of the rows, such as "(text,optional i32)".
  part @2 :UInt32;
  parts @3 :UInt32;
}

struct Block {
  codec @0 :Data;  # "none", or a name that --compress takes.
  rows @1 :Data;
  # Each is a record with an empty key, whose value is the row: see "Encoding" in docs/architecture.md.
}

struct End {
  rows @0 :UInt64;

  # Of rows that are pairs, as the writer found them.
  isSortedByKey @1 :Bool;
  isHashPartitioned @2 :Bool;  # The default partitioner puts every key in this part.
}
