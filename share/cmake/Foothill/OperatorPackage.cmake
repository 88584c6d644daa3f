# foothill_operator_package(<target> <project folder>... [OUTPUT <folder>] [SKIP_INFERENCE]
#                           [INCLUDE_DIRECTORIES <folder>...] [DEFINITIONS <macro>...] [FLAGS <flag>...])
#
# Runs `foothill build`, into <current binary folder>/<target> unless OUTPUT says otherwise. What links to the
# target can include the package's aclnn headers and call its operators.

function(foothill_operator_package target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SKIP_INFERENCE" "OUTPUT" "INCLUDE_DIRECTORIES;DEFINITIONS;FLAGS")
  get_property(root GLOBAL PROPERTY FOOTHILL_TOOLKIT_ROOT)
  if(NOT arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "foothill_operator_package(${target}) needs the folder that has op_host/ and op_kernel/")
  endif()
  if(NOT arg_OUTPUT)
    set(arg_OUTPUT "${target}")
  endif()
  get_filename_component(output "${arg_OUTPUT}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")

  set(arguments ${arg_UNPARSED_ARGUMENTS} -o "${output}")
  list(TRANSFORM arg_INCLUDE_DIRECTORIES PREPEND -I)
  list(TRANSFORM arg_DEFINITIONS PREPEND -D)
  list(APPEND arguments ${arg_INCLUDE_DIRECTORIES} ${arg_DEFINITIONS})
  if(arg_SKIP_INFERENCE)
    list(APPEND arguments --skip-inference)
  endif()
  if(CMAKE_BUILD_TYPE STREQUAL "Debug")
    list(PREPEND arg_FLAGS -O0 -g)
  endif()
  if(arg_FLAGS)
    list(TRANSFORM arg_FLAGS REPLACE "([\\\\\"' ])" "\\\\\\1")
    list(JOIN arg_FLAGS " " flags)
    list(APPEND arguments "--flags=${flags}")
  endif()
  foothill_compiler_environment(environment)

  # It runs in every build, since it alone knows what has changed. The stamp changes when any header does.
  set(library "${output}/op_api/lib/libcust_opapi.so")
  set(stamp "${output}/.foothill/headers.h")
  add_custom_target(
    ${target}_build ALL
    COMMAND "${CMAKE_COMMAND}" -E env ${environment} "${root}/bin/foothill" build ${arguments}
    BYPRODUCTS "${library}" "${stamp}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Building the operator package ${target}"
    VERBATIM)

  add_library(${target} INTERFACE)
  add_dependencies(${target} ${target}_build)
  target_include_directories(${target} INTERFACE "${output}/op_api/include")
  target_compile_options(${target} INTERFACE "-include${stamp}")
  # A test of the tiling alone calls nothing in the package, but needs it loaded.
  target_link_libraries(${target} INTERFACE -Wl,--push-state,--no-as-needed "${library}" -Wl,--pop-state Foothill::foothill)
endfunction()
