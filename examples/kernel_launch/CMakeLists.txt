# A kernel that its program launches directly. In cpu mode the program calls it with no device.
cmake_minimum_required(VERSION 3.16)
project(kernel_launch CXX)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_executable(triple_demo main.cpp)

if(RUN_MODE STREQUAL "cpu")
  find_package(tikicpulib REQUIRED)
  add_library(kernels SHARED triple.cpp)
  target_compile_definitions(kernels PRIVATE FACTOR=3)
  target_link_libraries(kernels PUBLIC tikicpulib::${SOC_VERSION})
  target_link_libraries(triple_demo PRIVATE ascendcl)
  install(TARGETS kernels DESTINATION ${CMAKE_INSTALL_LIBDIR})
else()
  include("${ASCEND_CANN_PACKAGE_PATH}/compiler/tikcpp/ascendc_kernel_cmake/ascendc.cmake")
  ascendc_library(kernels SHARED triple.cpp)
  ascendc_compile_definitions(kernels PRIVATE FACTOR=3)
  target_link_libraries(triple_demo PRIVATE host_intf_pub)
endif()

target_link_libraries(triple_demo PRIVATE kernels tiling_api platform)
install(TARGETS triple_demo)
