# `cmake --install` makes a toolkit root. Nothing in it names its own location, so it can be moved.

include(CMakePackageConfigHelpers)

install(TARGETS foothill_core ascendcl nnopbase opapi LIBRARY DESTINATION lib64)
install(TARGETS foothill npu-smi RUNTIME DESTINATION bin)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/" "${FOOTHILL_ROOT}/include/aclnnop" DESTINATION include)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/share/" DESTINATION share)
install(FILES cmake/set_env.sh DESTINATION .)
install(FILES LICENSE DESTINATION share/doc/foothill)

# Projects look for the kernel functions in one of two places.
foreach(folder compiler tools)
  configure_file(cmake/ascendc.cmake "${FOOTHILL_ROOT}/${folder}/tikcpp/ascendc_kernel_cmake/ascendc.cmake" COPYONLY)
  install(FILES cmake/ascendc.cmake DESTINATION ${folder}/tikcpp/ascendc_kernel_cmake)
endforeach()

# CMake on Debian does not search lib64, but everywhere searches share.
write_basic_package_version_file("${PROJECT_BINARY_DIR}/package/FoothillConfigVersion.cmake"
                                 COMPATIBILITY AnyNewerVersion)
install(FILES cmake/FoothillConfig.cmake cmake/OperatorPackage.cmake "${PROJECT_BINARY_DIR}/package/FoothillConfigVersion.cmake"
        DESTINATION share/cmake/Foothill)

configure_file(cmake/foothill.pc.in package/foothill.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/package/foothill.pc" DESTINATION lib64/pkgconfig)
