find_package(GTest CONFIG REQUIRED)

add_library(mr_testing STATIC files.cpp testing.cpp)
target_include_directories(mr_testing PUBLIC include)
target_link_libraries(mr_testing PUBLIC mr::mr GTest::gmock PRIVATE Boost::filesystem fmt::fmt)
add_library(mr::testing ALIAS mr_testing)
