# The vendor's CMake functions for libraries of Ascend C kernels:
#
#   ascendc_library(<target> [STATIC|SHARED] <source>...)
#   ascendc_fatbin_library(<target> <source>...)
#   ascendc_compile_definitions, ascendc_compile_options, ascendc_include_directories(<target> [PRIVATE] <item>...)
#
# What links to the first kind can include aclrtlaunch_<kernel>.h for each of its kernels. The second is a file for
# aclrtBinaryLoadFromFile. Both are installed. Host code links to host_intf_pub.

include("${CMAKE_CURRENT_LIST_DIR}/Toolkit.cmake")
# Last, since a project may have a target of its own by that name.
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL foothill_host_interface host_intf_pub)

# Sets `variable` to the objects. With a folder of `headers` the kernels get launchers, and else they are exported.
function(foothill_compile_kernels variable target headers)
  get_property(root GLOBAL PROPERTY FOOTHILL_TOOLKIT_ROOT)
  if(NOT ARGN)
    message(FATAL_ERROR "The Ascend C library ${target} has no source files")
  endif()
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${target}.dir")

  # Kernels are optimised unless the build type says otherwise.
  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  separate_arguments(flags UNIX_COMMAND "-O2 ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}")
  if(build_type STREQUAL "DEBUG")
    list(REMOVE_AT flags 0)
  endif()
  foothill_compiler_environment(environment)
  set(own_flags "$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},ASCENDC_FLAGS>>")

  set(objects "")
  foreach(source IN LISTS ARGN)
    get_filename_component(source "${source}" ABSOLUTE)
    get_filename_component(stem "${source}" NAME_WE)
    list(LENGTH objects number)
    set(object "${CMAKE_CURRENT_BINARY_DIR}/${target}.dir/${stem}.${number}.o")
    set(declarations "")
    set(entries --export-kernels)
    if(headers)
      set(declarations "${headers}/kernels_of_${stem}.${number}.h")
      set(entries "--launchers=${declarations}")
    endif()
    add_custom_command(
      OUTPUT "${object}"
      BYPRODUCTS ${declarations}
      COMMAND "${CMAKE_COMMAND}" -E env ${environment} "${root}/bin/foothill" cc ${flags} -fPIC
              "$<FILTER:${own_flags},INCLUDE,.>"
              "${entries}" -MD -MF "${object}.d" -c "${source}" -o "${object}"
      DEPENDS "${source}"
      DEPFILE "${object}.d"
      COMMENT "Building Ascend C kernels in ${source}"
      COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND objects "${object}")
  endforeach()
  set(${variable} "${objects}" PARENT_SCOPE)

  foothill_editor_target(${target}_for_editors ${ARGN})
  target_compile_options(${target}_for_editors PRIVATE "$<FILTER:${own_flags},INCLUDE,^-[DIU].>")
endfunction()

function(ascendc_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STATIC;SHARED" "" "")
  get_property(root GLOBAL PROPERTY FOOTHILL_TOOLKIT_ROOT)
  set(headers "${CMAKE_BINARY_DIR}/include/${target}")
  file(MAKE_DIRECTORY "${headers}")
  foothill_compile_kernels(objects ${target} "${headers}" ${arg_UNPARSED_ARGUMENTS})
  if(arg_SHARED)
    add_library(${target} SHARED ${objects})
  else()
    add_library(${target} STATIC ${objects})
  endif()
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${headers}>" "$<BUILD_INTERFACE:${root}/include>")
  target_link_directories(${target} PUBLIC "$<BUILD_INTERFACE:${root}/lib64>")
  # A project may go on with either form of target_link_libraries, which rules out the other.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES "${root}/lib64/libascendcl.so")
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "${root}/lib64/libascendcl.so")
  install(TARGETS ${target} OPTIONAL)
  install(DIRECTORY "${headers}" TYPE INCLUDE)
endfunction()

function(ascendc_fatbin_library target)
  get_property(root GLOBAL PROPERTY FOOTHILL_TOOLKIT_ROOT)
  foothill_compile_kernels(objects ${target} "" ${ARGN})
  add_library(${target} MODULE ${objects})
  set_target_properties(
    ${target} PROPERTIES LINKER_LANGUAGE CXX PREFIX "" SUFFIX .o
                         LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/fatbin/${target}")
  target_link_libraries(${target} PRIVATE "${root}/lib64/libascendcl.so")
  target_link_options(${target} PRIVATE LINKER:-Bsymbolic)
  install(TARGETS ${target} DESTINATION fatbin/${target} OPTIONAL)
endfunction()

function(foothill_add_kernel_flags target prefix)
  list(FILTER ARGN EXCLUDE REGEX "^(PRIVATE|PUBLIC|INTERFACE|-D)?$")
  set(item "")
  foreach(piece IN LISTS ARGN)
    # A generator expression that has a list in it comes in pieces.
    string(APPEND item "${piece}")
    string(REGEX MATCHALL "\\$<" opened "${item}")
    string(REGEX MATCHALL ">" closed "${item}")
    list(LENGTH opened opened)
    list(LENGTH closed closed)
    if(opened GREATER closed)
      string(APPEND item ";")
      continue()
    endif()
    if(prefix AND item MATCHES "^\\$<")
      foothill_prefixed(bare ${prefix} "$<FILTER:${item},EXCLUDE,^${prefix}>")
      set(item "${bare};$<FILTER:${item},INCLUDE,^${prefix}>")
    elseif(prefix STREQUAL "-I")
      get_filename_component(item "${item}" ABSOLUTE)
      string(PREPEND item -I)
    elseif(NOT item MATCHES "^-D")
      string(PREPEND item "${prefix}")
    endif()
    set_property(TARGET ${target} APPEND PROPERTY ASCENDC_FLAGS "${item}")
    set(item "")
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
