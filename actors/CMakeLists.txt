# What a job links. Only the public headers show through it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(mr_actors STATIC ${sources})
target_include_directories(mr_actors PRIVATE .)
target_link_libraries(mr_actors PUBLIC mr_headers PRIVATE mr_engine mr_schemas mr_deps::caf)
add_library(mr::mr ALIAS mr_actors)
