# Each dependency is the system's copy if that is recent enough, and else a download of a pinned version.

include(FetchContent)
find_package(Threads REQUIRED)

# Defines the target `name` for a header-only library. The project's own build is not run.
function(foothill_header_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;REPOSITORY;TAG;FOLDER;CHECK" "")
  find_path(${name}_INCLUDE_DIR "${arg_HEADER}")
  set(folder "${${name}_INCLUDE_DIR}")
  if(folder AND arg_CHECK)
    include(CheckCXXSourceCompiles)
    set(CMAKE_REQUIRED_INCLUDES "${folder}")
    check_cxx_source_compiles("#include <${arg_HEADER}>\nstatic_assert(${arg_CHECK});\nint main() {}" ${name}_IS_RECENT)
    if(NOT ${name}_IS_RECENT)
      set(folder "")
    endif()
  endif()
  if(NOT folder)
    message(STATUS "Downloading ${name} ${arg_TAG}, since the system has no suitable copy")
    FetchContent_Declare(${name} GIT_REPOSITORY "${arg_REPOSITORY}" GIT_TAG "${arg_TAG}" GIT_SHALLOW ON
                         SOURCE_SUBDIR not-built)
    FetchContent_MakeAvailable(${name})
    set(folder "${${name}_SOURCE_DIR}/${arg_FOLDER}")
  endif()
  add_library(${name} INTERFACE)
  target_include_directories(${name} SYSTEM INTERFACE "${folder}")
endfunction()

foothill_header_library(
  highway HEADER hwy/highway.h CHECK "HWY_MAJOR * 10000 + HWY_MINOR * 100 + HWY_PATCH >= 10003"
  REPOSITORY https://github.com/google/highway.git TAG 1.4.0 FOLDER .)
foothill_header_library(
  json HEADER nlohmann/json.hpp REPOSITORY https://github.com/nlohmann/json.git TAG v3.11.3 FOLDER include)
foothill_header_library(
  cli11 HEADER CLI/CLI.hpp REPOSITORY https://github.com/CLIUtils/CLI11.git TAG v2.4.2 FOLDER include)

if(FOOTHILL_BUILD_TESTS)
  find_package(GTest QUIET)
  if(NOT TARGET GTest::gmock)
    set(INSTALL_GTEST OFF)
    FetchContent_Declare(googletest GIT_REPOSITORY https://github.com/google/googletest.git GIT_TAG v1.15.2
                         GIT_SHALLOW ON)
    FetchContent_MakeAvailable(googletest)
    foreach(target gtest gtest_main gmock gmock_main)
      target_compile_options(${target} PRIVATE -w) # its warnings are not ours to fix
    endforeach()
  endif()
endif()
