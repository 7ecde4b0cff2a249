// Sorts lines by their bytes, across all the part files.
#include <mr/mr.hpp>

void sort_lines(mr::Job& job) { job.read_lines(job.inputs()).sort().write_text(job.output()); }

int main(int argc, char** argv) { return mr::main(argc, argv, sort_lines); }
