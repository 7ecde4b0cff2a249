cmake_minimum_required(VERSION 3.25)
project(starter CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

set(LIBMR_GIT_URL "" CACHE STRING "Build libmr from this repository, in place of an installed one")
set(LIBMR_GIT_TAG main CACHE STRING "Its branch, tag or commit")
if(LIBMR_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(libmr GIT_REPOSITORY ${LIBMR_GIT_URL} GIT_TAG ${LIBMR_GIT_TAG})
  FetchContent_MakeAvailable(libmr)
else()
  find_package(libmr 0.1 REQUIRED)
endif()

add_library(jobs spend_by_region.cpp)
target_link_libraries(jobs PUBLIC mr::mr)

add_executable(spend-by-region main.cpp)
target_link_libraries(spend-by-region PRIVATE jobs)

enable_testing()
add_executable(job-tests spend_by_region_test.cpp)
target_link_libraries(job-tests PRIVATE jobs mr::testing_main)
add_test(NAME job-tests COMMAND job-tests)
