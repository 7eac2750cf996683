# What is installed beside the programs, and the packages of `cpack`.
include(CMakePackageConfigHelpers)

configure_file(rtl.pc.in rtl.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/rtl.pc DESTINATION lib/pkgconfig)
write_basic_package_version_file(rtl-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES rtl-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/rtl-config-version.cmake
  DESTINATION lib/cmake/rtl)

add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/share/man/man1/rtl.1 DEPENDS rtl
  COMMAND rtl manual ${PROJECT_BINARY_DIR}/share)
add_custom_target(manual ALL DEPENDS ${PROJECT_BINARY_DIR}/share/man/man1/rtl.1)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/ DESTINATION share)
install(FILES ../README.md ../CHANGELOG.md DESTINATION share/doc/rtl)
install(DIRECTORY ../docs DESTINATION share/doc/rtl)

# Only the tarball and the wheel ask for this component.
install(CODE "set(binaries \"$<TARGET_FILE:rtl>\" \"$<TARGET_FILE:rtl-analyzer>\")
  set(opened \"${MICROHTTPD_LIBRARY}.12\")
  include(\"${CMAKE_CURRENT_SOURCE_DIR}/bundle.cmake\")" COMPONENT bundle EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The rtl project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "GPU tracer for AMD ROCm, and analyzer of GPU traces")
set(CPACK_PACKAGE_FILE_NAME rtl-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/by_generator.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libmicrohttpd12)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
include(CPack)
