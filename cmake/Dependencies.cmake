# Each dependency is the system's copy if that is recent enough, and else a download of a pinned version.

include(FetchContent)
find_package(Threads REQUIRED)
# These are part of the C library only from its version 2.34 on, so a target that lacked them would fail on older systems.
link_libraries(Threads::Threads ${CMAKE_DL_LIBS})

# Defines the target `name` for a header-only library. The project's own build is not run.
function(foothill_header_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;REPOSITORY;TAG;FOLDER;CHECK;SUFFIX" "")
  find_path(${name}_INCLUDE_DIR "${arg_HEADER}" PATH_SUFFIXES ${arg_SUFFIX})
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
foothill_header_library(
  eigen HEADER Eigen/Core SUFFIX eigen3 CHECK "EIGEN_VERSION_AT_LEAST(3, 4, 0)"
  REPOSITORY https://gitlab.com/libeigen/eigen.git TAG 3.4.0 FOLDER .)

# Most builds of GCC come with libbacktrace, in the compiler's own folder, where clang finds it too.
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libbacktrace.a OUTPUT_VARIABLE with_compiler
                OUTPUT_STRIP_TRAILING_WHITESPACE)
cmake_path(GET with_compiler PARENT_PATH compiler_folder)
find_library(libbacktrace_LIBRARY libbacktrace.a HINTS "${compiler_folder}")
find_file(libbacktrace_HEADER backtrace.h HINTS "${compiler_folder}/include" NO_CMAKE_FIND_ROOT_PATH)
set(folder "${PROJECT_BINARY_DIR}/libbacktrace")
if(libbacktrace_LIBRARY AND libbacktrace_HEADER AND NOT FETCHCONTENT_SOURCE_DIR_LIBBACKTRACE)
  add_library(libbacktrace INTERFACE)
  target_link_libraries(libbacktrace INTERFACE "${libbacktrace_LIBRARY}")
else()
  message(STATUS "Downloading libbacktrace, since the system has no copy")
  FetchContent_Declare(libbacktrace GIT_REPOSITORY https://github.com/ianlancetaylor/libbacktrace.git
                       GIT_TAG 7e2b7da3d6568d2e4e78658f22e701746a48d7e1)
  FetchContent_MakeAvailable(libbacktrace)
  set(sources dwarf.c elf.c fileline.c mmap.c mmapio.c posix.c sort.c state.c)
  list(TRANSFORM sources PREPEND "${libbacktrace_SOURCE_DIR}/")
  add_library(libbacktrace STATIC ${sources})
  # What its configure script would find on any 64-bit Linux.
  file(CONFIGURE OUTPUT "${folder}/private/config.h" CONTENT "")
  target_include_directories(libbacktrace PRIVATE "${folder}/private")
  target_compile_definitions(
    libbacktrace PRIVATE _GNU_SOURCE BACKTRACE_ELF_SIZE=64 HAVE_ATOMIC_FUNCTIONS HAVE_DECL_GETPAGESIZE HAVE_DECL_STRNLEN
                         HAVE_DL_ITERATE_PHDR HAVE_FCNTL HAVE_LINK_H HAVE_LSTAT HAVE_READLINK HAVE_SYNC_FUNCTIONS)
  target_compile_options(libbacktrace PRIVATE -w)
  set(libbacktrace_HEADER "${libbacktrace_SOURCE_DIR}/backtrace.h")
endif()
# The header's neighbours may be GCC's own, which another compiler must not see.
configure_file("${libbacktrace_HEADER}" "${folder}/backtrace.h" COPYONLY)
target_include_directories(libbacktrace SYSTEM INTERFACE "${folder}")
target_link_options(libbacktrace INTERFACE LINKER:--wrap=dl_iterate_phdr) # see src/base/debug/symbolizer.cc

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
