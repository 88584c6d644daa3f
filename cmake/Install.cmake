# `cmake --install` makes a toolkit root. Nothing in it names its own location, so it can be moved.

include(CMakePackageConfigHelpers)

install(TARGETS foothill_core ascendcl nnopbase opapi LIBRARY DESTINATION lib64)
install(TARGETS foothill npu-smi RUNTIME DESTINATION bin)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/" "${FOOTHILL_ROOT}/include/aclnnop" DESTINATION include)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/share/" DESTINATION share PATTERN __pycache__ EXCLUDE)
configure_file(cmake/set_env.sh "${FOOTHILL_ROOT}/set_env.sh" COPYONLY)
install(FILES cmake/set_env.sh DESTINATION .)
install(FILES LICENSE DESTINATION share/doc/foothill)
if(FOOTHILL_THIRD_PARTY_LICENSES) # a folder, which tools/release/build_wheel.py fills
  install(DIRECTORY "${FOOTHILL_THIRD_PARTY_LICENSES}/" DESTINATION share/doc/foothill/third-party)
endif()

# CMake on Debian does not search lib64, but everywhere searches share.
write_basic_package_version_file("${PROJECT_BINARY_DIR}/package/FoothillConfigVersion.cmake"
                                 COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/package/FoothillConfigVersion.cmake" DESTINATION share/cmake/Foothill)

configure_file(cmake/foothill.pc.in package/foothill.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/package/foothill.pc" DESTINATION lib64/pkgconfig)
