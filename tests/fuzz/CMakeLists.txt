add_library(mr_test_readers STATIC readers.cpp)
target_include_directories(mr_test_readers PUBLIC ..)
target_link_libraries(mr_test_readers PUBLIC mr_engine)

# Any compiler checks it, and scripts/fuzz links it.
add_library(fuzz_readers OBJECT fuzz_readers.cpp)
target_link_libraries(fuzz_readers PUBLIC mr_test_readers)
if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  add_executable(fuzz-readers)
  target_link_libraries(fuzz-readers PRIVATE fuzz_readers)
  target_link_options(fuzz-readers PRIVATE -fsanitize=fuzzer)
endif()
