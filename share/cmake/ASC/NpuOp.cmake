# The vendor's CMake functions for operator packages. Each notes arguments for one `foothill build`, in the property
# FOOTHILL_ARGUMENTS of its target. docs/authoring/vendor-projects.md has their options.

if(NOT DEFINED vendor_name)
  set(vendor_name customize)
endif()
if(NOT DEFINED ASCEND_AUTOGEN_PATH)
  set(ASCEND_AUTOGEN_PATH "${CMAKE_BINARY_DIR}/autogen")
endif()

function(foothill_add_arguments target)
  if(NOT TARGET ${target})
    message(FATAL_ERROR "There is no target ${target}; npu_op_package or npu_op_kernel_library must come first")
  endif()
  set_property(TARGET ${target} APPEND PROPERTY FOOTHILL_ARGUMENTS ${ARGN})
endfunction()

# `foothill build` generates code of its own, so nothing is ever in ASCEND_AUTOGEN_PATH.
function(foothill_written_sources variable folder)
  set(sources "")
  foreach(source IN LISTS ARGN)
    get_filename_component(source "${source}" ABSOLUTE BASE_DIR "${folder}")
    cmake_path(IS_PREFIX ASCEND_AUTOGEN_PATH "${source}" NORMALIZE is_generated)
    if(NOT is_generated AND NOT source MATCHES "\\.h(pp)?$")
      list(APPEND sources "${source}")
    endif()
  endforeach()
  set(${variable} "${sources}" PARENT_SCOPE)
endfunction()

# A package is built for one of ASCEND_COMPUTE_UNIT: that of FOOTHILL_SOC, else one of Atlas A2, else the first.
function(foothill_built_unit variable)
  foothill_compute_unit(simulated "$ENV{FOOTHILL_SOC}")
  set(units "")
  foreach(chip IN LISTS ASCEND_COMPUTE_UNIT)
    foothill_compute_unit(unit "${chip}")
    list(APPEND units ${unit})
  endforeach()
  foreach(unit ${simulated} ascend910b ascend910_93 ${units})
    if(unit IN_LIST units OR NOT units)
      set(${variable} ${unit} PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

function(npu_op_package name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TYPE" "CONFIG")
  get_property(root GLOBAL PROPERTY FOOTHILL_TOOLKIT_ROOT)
  set(output "${CMAKE_BINARY_DIR}/packages/vendors/${name}")
  if(arg_TYPE MATCHES "^(SHARED|STATIC)$")
    set(product --libraries)
    install(DIRECTORY "${output}/op_api" DESTINATION . USE_SOURCE_PERMISSIONS)
  elseif(NOT arg_TYPE OR arg_TYPE STREQUAL "RUN")
    cmake_host_system_information(RESULT system QUERY DISTRIB_ID)
    set(product "--installer=${CMAKE_CURRENT_BINARY_DIR}/custom_opp_${system}_${CMAKE_SYSTEM_PROCESSOR}.run")
  else()
    message(FATAL_ERROR "npu_op_package(${name}) has TYPE ${arg_TYPE}, but it must be RUN, SHARED or STATIC")
  endif()
  if(CMAKE_BUILD_TYPE STREQUAL "Debug")
    list(APPEND product "--flags=-O0 -g")
  endif()

  foothill_built_unit(SOC_VERSION)
  foothill_compiler_environment(environment)
  # The calls that the vendor's build generates run no inference, and its users' projects count on that.
  add_custom_target(
    ${name} ALL
    COMMAND "${CMAKE_COMMAND}" -E env ${environment} "${root}/bin/foothill" build "${CMAKE_CURRENT_SOURCE_DIR}" -o
            "${output}" --skip-inference "--vendor=${name}" ${product}
            "$<GENEX_EVAL:$<TARGET_PROPERTY:${name},FOOTHILL_ARGUMENTS>>"
    COMMENT "Building the operator package ${name}"
    COMMAND_EXPAND_LISTS VERBATIM)
  foreach(goal binary package)
    if(NOT TARGET ${goal})
      add_custom_target(${goal})
    endif()
    add_dependencies(${goal} ${name})
  endforeach()
endfunction()

function(npu_op_package_add name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TYPE;PACKAGE_PATH" "LIBRARY;FILE")
  foreach(library IN LISTS arg_LIBRARY)
    foothill_add_arguments(${name} "$<TARGET_GENEX_EVAL:${library},$<TARGET_PROPERTY:${library},FOOTHILL_ARGUMENTS>>")
  endforeach()
endfunction()

function(npu_op_code_gen)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "PACKAGE;OUT_DIR;JOIN_OP_DEF" "SRC;COMPILE_OPTIONS;OPTIONS")
  foothill_written_sources(sources "${CMAKE_CURRENT_SOURCE_DIR}" ${arg_SRC})
  list(TRANSFORM sources PREPEND --host=)
  list(TRANSFORM arg_COMPILE_OPTIONS PREPEND --host-flag=)
  foothill_add_arguments("${arg_PACKAGE}" ${sources} ${arg_COMPILE_OPTIONS})
endfunction()

# After the project has had its chance to add to the target.
function(foothill_take_host_library target option)
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources EXCLUDE REGEX "/foothill_empty\\.cpp$")
  foothill_written_sources(sources "${folder}" ${sources})
  list(TRANSFORM sources PREPEND ${option}=)

  # Through a file, since only there can generator expressions ask for the language.
  get_directory_property(flags DIRECTORY "${folder}" DEFINITION CMAKE_CXX_FLAGS)
  separate_arguments(flags UNIX_COMMAND "${flags}")
  foothill_prefixed(includes -I "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  foothill_prefixed(definitions -D "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  list(JOIN flags "\n" flags)
  set(file "${CMAKE_BINARY_DIR}/CMakeFiles/${target}.$<CONFIG>.flags")
  file(GENERATE OUTPUT "${file}"
       CONTENT "${flags}\n$<JOIN:${includes};${definitions};$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>,\n>\n"
       CONDITION $<COMPILE_LANGUAGE:CXX>)
  foothill_add_arguments(${target} ${sources} "--host-flags-from=${file}")
endfunction()

function(npu_op_library target kind)
  if(kind MATCHES "^(TF|ONNX)_PLUGIN$")
    message(STATUS "Foothill has no graph mode, so ${target} is left out of the package")
    foothill_editor_target(${target})
    return()
  elseif(NOT kind MATCHES "^(ACLNN|GRAPH|TILING)$")
    message(FATAL_ERROR "npu_op_library(${target}) has the kind ${kind}, but it must be ACLNN, GRAPH, TILING, "
                        "TF_PLUGIN or ONNX_PLUGIN")
  endif()
  foothill_written_sources(sources "${CMAKE_CURRENT_SOURCE_DIR}" ${ARGN})
  foothill_editor_target(${target} ${sources})
  set(option --host)
  if(kind STREQUAL "ACLNN")
    set(option --api)
  endif()
  cmake_language(EVAL CODE
                 "cmake_language(DEFER DIRECTORY \${CMAKE_SOURCE_DIR} CALL foothill_take_host_library ${target} ${option})")
endfunction()

function(npu_op_kernel_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SRC_BASE;TILING_LIBRARY" "")
  get_filename_component(base "${arg_SRC_BASE}" ABSOLUTE)
  add_custom_target(${target})
  set_property(TARGET ${target} PROPERTY FOOTHILL_SOURCE_BASE "${base}")
  foothill_add_arguments(${target} "-I${base}")
endfunction()

# Whether a call's COMPUTE_UNIT, if it has one, names the chip that the package is built for.
function(foothill_is_for_this_build variable)
  foothill_built_unit(built)
  set(result TRUE)
  foreach(chip IN LISTS ARGN)
    foothill_compute_unit(unit "${chip}")
    string(COMPARE EQUAL "${unit}" "${built}" result)
    if(result)
      break()
    endif()
  endforeach()
  set(${variable} ${result} PARENT_SCOPE)
endfunction()

function(npu_op_kernel_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OP_TYPE;KERNEL_DIR;KERNEL_FILE" "COMPUTE_UNIT")
  foothill_is_for_this_build(applies ${arg_COMPUTE_UNIT})
  if(applies)
    get_target_property(path ${target} FOOTHILL_SOURCE_BASE)
    cmake_path(APPEND path ${arg_KERNEL_DIR} ${arg_KERNEL_FILE})
    foothill_add_arguments(${target} "--kernel=${path}")
  endif()
endfunction()

# `type` is an operator's, or ALL.
function(npu_op_kernel_options target type)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "COMPUTE_UNIT;OPTIONS")
  foothill_is_for_this_build(applies ${arg_COMPUTE_UNIT})
  if(applies)
    list(TRANSFORM arg_OPTIONS PREPEND "--kernel-flag=${type}:")
    foothill_add_arguments(${target} ${arg_OPTIONS})
  endif()
endfunction()

# The older form, for the kernel library of a project that msopgen wrote.
function(add_ops_compile_options)
  npu_op_kernel_options(ascendc_kernels ${ARGN})
endfunction()

# Only a graph runs tiling on the device. An aclnn call uses the host's copy of these sources.
function(ascendc_device_library)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "TARGET;OPTION" "SRC")
  message(STATUS "Foothill runs tiling on the host, so ${arg_TARGET} is left out of the package")
  foothill_editor_target(${arg_TARGET} ${arg_SRC})
endfunction()
