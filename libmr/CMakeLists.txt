# What a job compiles against.
add_library(mr_headers INTERFACE)
target_include_directories(mr_headers INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(mr_headers INTERFACE cxx_std_20)
target_link_libraries(mr_headers INTERFACE Boost::headers)

# The engine, which knows no actors.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(mr_engine STATIC ${sources})
target_include_directories(mr_engine PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_compile_definitions(mr_engine PRIVATE MR_VERSION="${PROJECT_VERSION}")
target_link_libraries(mr_engine
  PUBLIC mr_headers Boost::filesystem fmt::fmt Threads::Threads
  PRIVATE mr_schemas Boost::json OpenSSL::SSL mr_deps::bzip2 mr_deps::isal mr_deps::kj mr_deps::lz4 mr_deps::lzma
    mr_deps::pugixml mr_deps::re2 mr_deps::simdjson mr_deps::snappy mr_deps::zstd ${CMAKE_DL_LIBS}
    "$<BUILD_INTERFACE:CLI11::CLI11;mr_deps::archive;mr_deps::curl;mr_deps::highway;mr_deps::xxhash>")
