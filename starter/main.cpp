#include "spend_by_region.hpp"

int main(int argc, char** argv) { return mr::main(argc, argv, spend_by_region); }
