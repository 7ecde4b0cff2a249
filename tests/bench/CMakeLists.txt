add_executable(bench-data data.cpp)
add_executable(sort-with-comparator sort-with-comparator.cpp)
target_link_libraries(sort-with-comparator PRIVATE mr::mr)
