# The code that threads share, built again with ThreadSanitizer. CAF is left out: it would report races that are none.
set(shared codecs/names.cpp encoding/times.cpp encoding/hash.cpp encoding/text_values.cpp join/broadcast_table.cpp memory/memory_pool.cpp
  memory/paged_bytes.cpp shuffle/block_list.cpp shuffle/spill.cpp storage/scratch_access.cpp side_data/archive.cpp
  side_data/side_cache.cpp side_data/side_files.cpp side_data/side_leases.cpp storage/file.cpp storage/input_files.cpp storage/spool.cpp storage/scratch.cpp
  task/pulse.cpp)
list(TRANSFORM shared PREPEND ${PROJECT_SOURCE_DIR}/libmr/)
add_library(mr_shared_code OBJECT ${shared} ${PROJECT_SOURCE_DIR}/testing/files.cpp)
set_target_properties(mr_shared_code PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(mr_shared_code PUBLIC ${PROJECT_SOURCE_DIR}/libmr ${PROJECT_SOURCE_DIR}/testing/include)
target_compile_options(mr_shared_code PUBLIC -fsanitize=thread -O1 -g1)
target_link_options(mr_shared_code PUBLIC -fsanitize=thread)
target_link_libraries(mr_shared_code
  PUBLIC mr_engine Boost::filesystem fmt::fmt mr_deps::archive mr_deps::isal mr_deps::lz4 mr_deps::xxhash)

add_executable(thread-tests thread_test.cpp)
target_link_libraries(thread-tests PRIVATE mr_shared_code GTest::gtest_main)
gtest_discover_tests(thread-tests DISCOVERY_MODE PRE_TEST)
