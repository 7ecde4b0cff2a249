// A shared library that only the driver's host has.
#include "tags.hpp"

int tag_of(int customer) { return customer % 7; }
