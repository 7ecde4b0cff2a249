find_package(GTest CONFIG REQUIRED)

add_library(mr_testing STATIC cluster.cpp files.cpp testing.cpp)
target_include_directories(mr_testing PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(mr_testing PUBLIC mr::mr GTest::gmock PRIVATE Boost::filesystem fmt::fmt)
add_library(mr::testing ALIAS mr_testing)

# In place of GoogleTest's own main, for tests with worker processes.
add_library(mr_testing_main STATIC main.cpp)
target_link_libraries(mr_testing_main PUBLIC mr_testing)
add_library(mr::testing_main ALIAS mr_testing_main)
