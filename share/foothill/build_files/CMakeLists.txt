# An operator package. build.sh runs this with the settings of CMakePresets.json.
cmake_minimum_required(VERSION 3.19)
project(operators)

find_package(ASC REQUIRED HINTS "${ASCEND_CANN_PACKAGE_PATH}/compiler/tikcpp/ascendc_kernel_cmake")

if(ASCEND_PACK_SHARED_LIBRARY)
  npu_op_package(${vendor_name} TYPE SHARED)
else()
  npu_op_package(${vendor_name} TYPE RUN)
endif()

add_subdirectory(op_host)
add_subdirectory(op_kernel)
