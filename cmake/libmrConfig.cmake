# Gives mr::mr, and where GoogleTest is installed, mr::testing and mr::testing_main.
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
find_package(GTest CONFIG QUIET)
include(${CMAKE_CURRENT_LIST_DIR}/libmrTargets.cmake)
