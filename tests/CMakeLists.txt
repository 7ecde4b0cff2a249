find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# For the tests that ship an executable to nodes.
add_library(mr-test-tags SHARED support/tags.cpp)
add_executable(node-jobs support/node_jobs.cpp support/faults.cpp)
target_link_libraries(node-jobs PRIVATE mr::mr mr-test-tags)
set_target_properties(node-jobs PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
set_target_properties(mr-test-tags PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

add_library(mr_simulation STATIC simulation/scenario.cpp simulation/simulation.cpp)
target_include_directories(mr_simulation PUBLIC .)
target_link_libraries(mr_simulation PUBLIC mr_engine)

add_library(mr_test_support STATIC support/files.cpp support/jobs.cpp support/nodes.cpp support/process.cpp)
target_include_directories(mr_test_support PUBLIC . ${PROJECT_SOURCE_DIR}/actors)
target_link_libraries(mr_test_support PUBLIC mr::testing mr_engine)
target_compile_definitions(mr_test_support PUBLIC
  MR_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" MR_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

foreach(kind unit integration)
  file(GLOB sources CONFIGURE_DEPENDS ${kind}/*.cpp)
  add_executable(${kind}-tests ${sources})
  target_link_libraries(${kind}-tests PRIVATE mr_test_support)
  # The examples cover the optimizer's highest level, at which the tests would take twice as long to compile.
  target_compile_options(${kind}-tests PRIVATE $<$<CONFIG:Release>:-O1>)
  gtest_discover_tests(${kind}-tests DISCOVERY_MODE PRE_TEST PROPERTIES ENVIRONMENT XDG_STATE_HOME=${PROJECT_BINARY_DIR}/state)
endforeach()
target_link_libraries(unit-tests PRIVATE mr_simulation mr_test_readers mr::testing_main)
add_dependencies(integration-tests examples mr node-jobs)

if(NOT MR_SANITIZE)
  add_subdirectory(threads)
  endif()

# Each of these starts a server or a browser, and skips itself where that is not installed.
foreach(service page slurm cluster "s3;Minio" "s3;SeaweedFs" "s3;Mock" "s3_commit;Providers" "s3_commit;Faults"
    "s3_commit;Outage" "s3_commit;Configuration")
  string(REPLACE ";" "." name "Services.${service}")
  list(POP_FRONT service script)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/services/${script}_test.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${service})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT PYTHONDONTWRITEBYTECODE=1 COST 30 TIMEOUT 900)
endforeach()

# Each case of this file is a mistake, whose compiler error has to say what the line's comment says.
set(mistakes ${CMAKE_CURRENT_SOURCE_DIR}/compile_errors/mistakes.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${mistakes})
file(STRINGS ${mistakes} cases REGEX "^#(el)?if ")
foreach(case ${cases})
  string(REGEX MATCH "defined\\(([A-Z_]+)\\) +// (.*)" matched "${case}")
  add_test(NAME CompileError.${CMAKE_MATCH_1} COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -Wfatal-errors
    -D${CMAKE_MATCH_1} -I${PROJECT_SOURCE_DIR}/libmr/include -I${Boost_INCLUDE_DIRS} ${mistakes})
  set_tests_properties(CompileError.${CMAKE_MATCH_1} PROPERTIES
    PASS_REGULAR_EXPRESSION "error: [^\n]*${CMAKE_MATCH_2}" LABELS compile)
endforeach()
# Without a mistake it compiles, so the cases fail for their own reasons.
add_library(no_mistakes OBJECT ${mistakes})
target_link_libraries(no_mistakes PRIVATE mr_headers)

add_test(NAME FieldByField COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I${PROJECT_SOURCE_DIR}/libmr/include
  -I${Boost_INCLUDE_DIRS} ${CMAKE_CURRENT_SOURCE_DIR}/compile_errors/field_by_field.cpp)
set_tests_properties(FieldByField PROPERTIES LABELS compile)

add_test(NAME DocSamples COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/doc_samples/compile.py ${CMAKE_CXX_COMPILER}
  -I${PROJECT_SOURCE_DIR}/libmr/include -I${PROJECT_SOURCE_DIR}/testing/include -I${Boost_INCLUDE_DIRS})
set_tests_properties(DocSamples PROPERTIES LABELS compile)

add_subdirectory(bench)
add_subdirectory(fuzz)
