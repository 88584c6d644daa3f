# Compiler and linker settings for everything that this project builds.

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# `./dev compilers` tests these two.
set(oldest_GNU 11)
set(oldest_Clang 14)
if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS "${oldest_${CMAKE_CXX_COMPILER_ID}}")
  message(FATAL_ERROR "Building Foothill needs GCC ${oldest_GNU} or Clang ${oldest_Clang}, or a later version, but "
                      "${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. "
                      "Set CC and CXX to a newer compiler, or install the wheel, which needs no build.")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(FOOTHILL_CCACHE ccache)
if(FOOTHILL_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${FOOTHILL_CCACHE}")
endif()

# Without contraction a result depends on the source alone, not on what the optimiser fused.
add_compile_options(-Wall -Wextra -Wshadow -ffp-contract=off)
if(FOOTHILL_WERROR)
  add_compile_options(-Werror)
endif()
if(FOOTHILL_SANITIZE)
  add_compile_options(-fsanitize=${FOOTHILL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(FOOTHILL_DEBUG_CHECKS=1)
  add_link_options(-fsanitize=${FOOTHILL_SANITIZE})
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # Needs no newer CPU. Generic tuning copies small structs with string instructions, which are slow to start.
  add_compile_options(-mtune=skylake)
else()
  set(FOOTHILL_WIDE_ISAS "")
  set(FOOTHILL_BASELINE_ISA "")
endif()
foreach(isa IN LISTS FOOTHILL_WIDE_ISAS FOOTHILL_BASELINE_ISA)
  if(NOT isa MATCHES "^(avx2|avx512)$")
    message(FATAL_ERROR "FOOTHILL_WIDE_ISAS or FOOTHILL_BASELINE_ISA has \"${isa}\", but may have only avx2 and avx512")
  endif()
endforeach()

# The build tree is laid out like an install.
set(FOOTHILL_ROOT "${PROJECT_BINARY_DIR}")
file(GLOB earlier_links "${FOOTHILL_ROOT}/include/*")
foreach(entry IN LISTS earlier_links)
  if(IS_SYMLINK "${entry}")
    file(REMOVE "${entry}")
  endif()
endforeach()
# File by file, since generated headers join them in the same folders.
file(GLOB_RECURSE public_headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/include/*")
foreach(entry IN LISTS public_headers)
  get_filename_component(folder "${FOOTHILL_ROOT}/${entry}" DIRECTORY)
  file(MAKE_DIRECTORY "${folder}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${entry}" "${FOOTHILL_ROOT}/${entry}" SYMBOLIC)
endforeach()
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/share" "${FOOTHILL_ROOT}/share" SYMBOLIC)
