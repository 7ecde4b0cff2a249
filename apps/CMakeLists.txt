# Each file is one program, named after it.
file(GLOB examples CONFIGURE_DEPENDS examples/*.cpp)
add_custom_target(examples)
foreach(source ${examples})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE mr::mr)
  add_dependencies(examples ${name})
endforeach()
