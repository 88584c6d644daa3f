# find_package(ASC) makes ASC a language for project() and enable_language(), whose sources end in .asc, and defines
# the npu_op_* functions. It usually comes before project().

cmake_policy(VERSION 3.22)
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
include("${CMAKE_CURRENT_LIST_DIR}/../Foothill/AscendcLibrary.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/NpuOp.cmake")
