include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/libmr)

function(mr_install_library target name)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ${target} EXPORT libmrTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()

mr_install_library(mr_actors mr)
foreach(part engine headers schemas)
  mr_install_library(mr_${part} internal_${part})
endforeach()
install(DIRECTORY libmr/include/ TYPE INCLUDE)
if(TARGET mr_testing)
  mr_install_library(mr_testing testing)
  mr_install_library(mr_testing_main testing_main)
  install(DIRECTORY testing/include/ TYPE INCLUDE)
endif()

install(EXPORT libmrTargets NAMESPACE mr:: DESTINATION ${package_directory})
write_basic_package_version_file(libmrConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/libmrConfig.cmake cmake/dependencies.cmake ${PROJECT_BINARY_DIR}/libmrConfigVersion.cmake
  DESTINATION ${package_directory})

if(TARGET mr)
  install(TARGETS mr)
  install(FILES packaging/mr-node.service DESTINATION lib/systemd/system)
endif()
# Laid out as here, so that the links between them hold.
install(DIRECTORY docs packaging schemas starter TYPE DOC)
install(DIRECTORY apps/examples DESTINATION ${CMAKE_INSTALL_DOCDIR}/apps)
install(FILES README.md CHANGELOG.md TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The libmr authors")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The headers and static libraries, the mr tool, and a systemd unit for nodes.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# libarchive and libcurl are loaded on first use, so no tool can find that they are needed.
file(STRINGS packaging/development-packages.txt packages)
list(JOIN packages ", " packages)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libarchive13, libcurl4, ${packages}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, cmake, g++")
# It has a /usr/bin/mr too.
set(CPACK_DEBIAN_PACKAGE_CONFLICTS myrepos)
include(CPack)
