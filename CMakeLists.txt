cmake_minimum_required(VERSION 3.25)
# Cap'n Proto's package needs C to be enabled.
project(libmr VERSION 0.1.0 LANGUAGES C CXX)

option(MR_BUILD_APPS "Build the example jobs" ${PROJECT_IS_TOP_LEVEL})
option(MR_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(MR_BUILD_TESTING_LIBRARY "Build mr::testing, which needs GoogleTest" ON)
option(MR_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(MR_UNITY "Compile the files of each target as one, which is faster from scratch" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion)
# GCC 12 finds overlapping copies in every "literal" + std::string.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
if(MR_SANITIZE)
  # CAF's headers trip the check for null references.
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=null -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -D_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers})
endif()

if(MR_UNITY)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
endif()

include(cmake/dependencies.cmake)

add_subdirectory(libmr)
add_subdirectory(schemas)
add_subdirectory(actors)
if(MR_BUILD_TESTING_LIBRARY OR MR_BUILD_TESTS)
  add_subdirectory(testing)
endif()
if(MR_BUILD_APPS OR MR_BUILD_TESTS)
  add_subdirectory(apps)
endif()
if(MR_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
