# The same file serves Foothill and the vendor's toolkit, whichever ASCEND_HOME_PATH names.
cmake_minimum_required(VERSION 3.16)
project(ScaleAdd CXX)

set(SOC_VERSION Ascend910B3 CACHE STRING "The chip to compile for")
set(RUN_MODE npu)
set(ASCEND_CANN_PACKAGE_PATH "$ENV{ASCEND_HOME_PATH}")
include("${ASCEND_CANN_PACKAGE_PATH}/compiler/tikcpp/ascendc_kernel_cmake/ascendc.cmake")

ascendc_library(scale_add SHARED scale_add.cpp)
