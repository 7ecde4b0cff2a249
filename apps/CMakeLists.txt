file(GLOB_RECURSE sources CONFIGURE_DEPENDS mr/*.cpp)
add_executable(mr ${sources})
target_include_directories(mr PRIVATE mr ${PROJECT_SOURCE_DIR}/actors)
target_link_libraries(mr PRIVATE mr::mr mr_engine CLI11::CLI11 deps::pugixml deps::re2)

# Each file is one program, named after it.
file(GLOB examples CONFIGURE_DEPENDS examples/*.cpp)
add_custom_target(examples)
foreach(source ${examples})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE mr::mr)
  add_dependencies(examples ${name})
endforeach()
