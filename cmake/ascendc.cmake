# The vendor's CMake functions for libraries of Ascend C kernels:
#
#   ascendc_library(<target> [STATIC|SHARED] <source>...)
#   ascendc_compile_definitions, ascendc_compile_options, ascendc_include_directories(<target> [PRIVATE] <item>...)
#
# What links to the target can include aclrtlaunch_<kernel>.h for each of its kernels.

get_filename_component(foothill_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set_property(GLOBAL PROPERTY FOOTHILL_TOOLKIT_ROOT "${foothill_root}")

# The variables that make `foothill` use this build's compiler, and the chip of SOC_VERSION.
function(foothill_compiler_environment variable)
  set(environment "FOOTHILL_CXX=${CMAKE_CXX_COMPILER}")
  if(SOC_VERSION MATCHES "[Aa]scend310[Pp]")
    list(APPEND environment FOOTHILL_SOC=Ascend310P3)
  elseif(SOC_VERSION MATCHES "[Aa]scend910[Aa]?$")
    list(APPEND environment FOOTHILL_SOC=Ascend910A)
  endif()
  set(${variable} "${environment}" PARENT_SCOPE)
endfunction()

function(ascendc_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STATIC;SHARED" "" "")
  get_property(root GLOBAL PROPERTY FOOTHILL_TOOLKIT_ROOT)
  if(NOT arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "ascendc_library(${target}) has no source files")
  endif()
  set(headers "${CMAKE_BINARY_DIR}/include/${target}")
  file(MAKE_DIRECTORY "${headers}" "${CMAKE_CURRENT_BINARY_DIR}/${target}.dir")

  # Kernels are optimised unless the build type says otherwise.
  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  separate_arguments(flags UNIX_COMMAND "-O2 ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}")
  if(build_type STREQUAL "DEBUG")
    list(REMOVE_AT flags 0)
  endif()
  foothill_compiler_environment(environment)

  set(objects "")
  foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
    get_filename_component(source "${source}" ABSOLUTE)
    get_filename_component(stem "${source}" NAME_WE)
    list(LENGTH objects number)
    set(object "${CMAKE_CURRENT_BINARY_DIR}/${target}.dir/${stem}.${number}.o")
    set(declarations "${headers}/kernels_of_${stem}.${number}.h")
    add_custom_command(
      OUTPUT "${object}"
      BYPRODUCTS "${declarations}"
      COMMAND "${CMAKE_COMMAND}" -E env ${environment} "${root}/bin/foothill" cc ${flags} -fPIC
              "$<TARGET_PROPERTY:${target},ASCENDC_FLAGS>" "--launchers=${declarations}" -MD -MF "${object}.d"
              -c "${source}" -o "${object}"
      DEPENDS "${source}"
      DEPFILE "${object}.d"
      COMMENT "Building Ascend C kernels in ${source}"
      COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND objects "${object}")
  endforeach()

  if(arg_SHARED)
    add_library(${target} SHARED ${objects})
  else()
    add_library(${target} STATIC ${objects})
  endif()
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${headers}>" "$<BUILD_INTERFACE:${root}/include>")
  target_link_libraries(${target} PUBLIC "${root}/lib64/libascendcl.so")
endfunction()

function(foothill_add_kernel_flags target prefix)
  list(FILTER ARGN EXCLUDE REGEX "^(PRIVATE|PUBLIC|INTERFACE|-D)?$")
  foreach(item IN LISTS ARGN)
    if(prefix STREQUAL "-I" AND NOT item MATCHES "^\\$<")
      get_filename_component(item "${item}" ABSOLUTE)
    elseif(prefix STREQUAL "-D")
      string(REGEX REPLACE "^-D" "" item "${item}")
    endif()
    set_property(TARGET ${target} APPEND PROPERTY ASCENDC_FLAGS "${prefix}${item}")
  endforeach()
endfunction()

function(ascendc_compile_definitions target)
  foothill_add_kernel_flags(${target} -D ${ARGN})
endfunction()

function(ascendc_compile_options target)
  foothill_add_kernel_flags(${target} "" ${ARGN})
endfunction()

function(ascendc_include_directories target)
  foothill_add_kernel_flags(${target} -I ${ARGN})
endfunction()
