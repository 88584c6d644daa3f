# Calls an installed package. It knows the toolkit only by the paths and link names that the vendor's has.
cmake_minimum_required(VERSION 3.16)
project(runner CXX)

set(toolkit "$ENV{ASCEND_HOME_PATH}/${CMAKE_SYSTEM_PROCESSOR}-linux")
set(package "$ENV{ASCEND_OPP_PATH}/vendors/customize/op_api")

add_executable(runner main.cpp)
target_include_directories(runner PRIVATE "${toolkit}/include" "${package}/include")
target_link_directories(runner PRIVATE "${toolkit}/lib64" "${package}/lib")
target_link_libraries(runner PRIVATE cust_opapi nnopbase ascendcl)
