# What a job compiles against.
add_library(mr_headers INTERFACE)
target_include_directories(mr_headers INTERFACE include)
target_compile_features(mr_headers INTERFACE cxx_std_20)
target_link_libraries(mr_headers INTERFACE Boost::headers)

# The engine, which knows no actors.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(mr_engine STATIC ${sources})
target_include_directories(mr_engine PUBLIC .)
target_link_libraries(mr_engine
  PUBLIC mr_headers Boost::filesystem fmt::fmt Threads::Threads
  PRIVATE mr_schemas Boost::json CLI11::CLI11 OpenSSL::SSL deps::archive deps::bzip2 deps::highway deps::isal deps::kj
    deps::lz4 deps::re2 deps::simdjson deps::snappy deps::xxhash deps::zstd)
