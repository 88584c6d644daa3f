cmake_minimum_required(VERSION 3.22)
file(STRINGS pyproject.toml version_line REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(
  Foothill
  VERSION ${version}
  DESCRIPTION "The CANN operator stack on ordinary CPUs"
  LANGUAGES C CXX)

option(FOOTHILL_BUILD_TESTS "Build the tests (needs GoogleTest)" OFF)
option(FOOTHILL_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(FOOTHILL_BUILD_BENCH "Build the benchmark's native part" OFF)
option(FOOTHILL_GLOO "Build the module for collectives across machines, if Gloo is found" ON)
option(FOOTHILL_WERROR "Treat compiler warnings as errors" OFF)
option(FOOTHILL_UNITY "Compile each layer as one file, which is quicker from scratch" ON)
set(FOOTHILL_SANITIZE "" CACHE STRING "What to pass to -fsanitize=, such as address,undefined")
set(FOOTHILL_WIDE_ISAS "avx2;avx512" CACHE STRING "The x86-64 instruction sets to compile beside the baseline")
set(FOOTHILL_BASELINE_ISA "" CACHE STRING "For a build that needs only one: the instruction set to use as the baseline")

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

add_subdirectory(src)
include(cmake/ForwardingHeaders.cmake)
include(cmake/Install.cmake)
include(cmake/VendorLayout.cmake)
if(SKBUILD)
  add_subdirectory(python)
endif()

if(FOOTHILL_BUILD_EXAMPLES OR FOOTHILL_BUILD_TESTS)
  add_subdirectory(examples)
endif()
if(FOOTHILL_BUILD_BENCH)
  add_subdirectory(bench)
endif()
if(FOOTHILL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
