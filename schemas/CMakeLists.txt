capnp_generate_cpp(sources headers history.capnp messages.capnp records.capnp)
add_library(mr_schemas STATIC ${sources})
target_include_directories(mr_schemas SYSTEM PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)
target_link_libraries(mr_schemas PUBLIC mr_deps::capnp)
