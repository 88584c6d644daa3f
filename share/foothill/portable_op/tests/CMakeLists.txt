# The kernel's test, in cpu mode:
#   cmake -S tests -B build && cmake --build build && build/starter_op_test
cmake_minimum_required(VERSION 3.19)
project(starter_op_test CXX)

set(SOC_VERSION Ascend910B1 CACHE STRING "The chip")
find_package(tikicpulib REQUIRED HINTS "$ENV{ASCEND_HOME_PATH}/tools/tikicpulib/lib/cmake")

add_executable(starter_op_test starter_op_test.cpp)
target_compile_features(starter_op_test PRIVATE cxx_std_17)
target_link_libraries(starter_op_test PRIVATE tikicpulib::${SOC_VERSION})
