# What the toolkit's CMake packages share. It may be included before project().

get_filename_component(foothill_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set_property(GLOBAL PROPERTY FOOTHILL_TOOLKIT_ROOT "${foothill_root}")

# The name in AddConfig of a chip such as Ascend910B3.
function(foothill_compute_unit variable chip)
  string(TOLOWER "${chip}" chip)
  string(REGEX REPLACE "^(ascend910_9[0-9]|ascend[0-9]+b|ascend310p|ascend910).*" "\\1" unit "${chip}")
  set(${variable} "${unit}" PARENT_SCOPE)
endfunction()

# Each simulated chip has a file there.
function(foothill_chip_files variable)
  get_property(root GLOBAL PROPERTY FOOTHILL_TOOLKIT_ROOT)
  file(GLOB files "${root}/*-linux/data/platform_config/*.ini")
  set(${variable} "${files}" PARENT_SCOPE)
endfunction()

# What FOOTHILL_SOC takes for this name, or else for its family. It warns, once, if that is not the name itself.
function(foothill_simulated_chip variable name)
  foothill_chip_files(files)
  foothill_compute_unit(unit "${name}")
  string(TOLOWER "${name}" lowercase)
  set(found "")
  foreach(file IN LISTS files)
    get_filename_component(chip "${file}" NAME_WE)
    foothill_compute_unit(its_unit ${chip})
    string(TOLOWER ${chip} its_lowercase)
    if(lowercase STREQUAL its_lowercase OR lowercase STREQUAL its_unit)
      set(${variable} ${lowercase} PARENT_SCOPE)
      return()
    elseif(unit STREQUAL its_unit)
      set(found ${unit})
    endif()
  endforeach()
  get_property(warned GLOBAL PROPERTY FOOTHILL_UNKNOWN_CHIP)
  if(name AND files AND NOT name STREQUAL "${warned}")
    set_property(GLOBAL PROPERTY FOOTHILL_UNKNOWN_CHIP "${name}")
    set(instead "the chip of FOOTHILL_SOC, by default Ascend910B3")
    if(found)
      set(instead "${found}")
    endif()
    message(WARNING "Foothill does not simulate the chip \"${name}\", so the kernels are built for ${instead}.")
  endif()
  set(${variable} "${found}" PARENT_SCOPE)
endfunction()

# The variables that make `foothill` use this build's compiler, and the chip of SOC_VERSION.
function(foothill_compiler_environment variable)
  set(environment "FOOTHILL_CXX=${CMAKE_CXX_COMPILER}")
  if(CMAKE_CXX_COMPILER_ARG1)
    set(environment "FOOTHILL_CXX=\"${CMAKE_CXX_COMPILER}\" ${CMAKE_CXX_COMPILER_ARG1}")
  endif()
  foothill_simulated_chip(chip "${SOC_VERSION}")
  if(chip)
    list(APPEND environment FOOTHILL_SOC=${chip})
  endif()
  set(${variable} "${environment}" PARENT_SCOPE)
endfunction()

# The option of `foothill cc` that CMake's own spelling of the compiler is to follow.
function(foothill_compiler_option variable)
  separate_arguments(words UNIX_COMMAND "compiler ${CMAKE_CXX_COMPILER_ARG1}")
  list(LENGTH words count)
  set(${variable} --compiler-words=${count} PARENT_SCOPE)
endfunction()

# A target for host code: the headers, the runtime, and the folder that bare names such as tiling_api are found in.
function(foothill_host_interface target)
  get_property(root GLOBAL PROPERTY FOOTHILL_TOOLKIT_ROOT)
  if(NOT TARGET ${target})
    add_library(${target} INTERFACE IMPORTED GLOBAL)
    set_target_properties(
      ${target}
      PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${root}/include;${root}/include/aclnn"
                 INTERFACE_LINK_DIRECTORIES "${root}/lib64"
                 INTERFACE_LINK_LIBRARIES "${root}/lib64/libascendcl.so")
  endif()
endfunction()

# A target that is never built. It puts sources that `foothill` compiles into compile_commands.json.
function(foothill_editor_target target)
  get_property(root GLOBAL PROPERTY FOOTHILL_TOOLKIT_ROOT)
  set(empty "${CMAKE_BINARY_DIR}/CMakeFiles/foothill_empty.cpp")
  file(CONFIGURE OUTPUT "${empty}" CONTENT "")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL "${empty}" ${ARGN})
  target_compile_features(${target} PRIVATE cxx_std_17)
  target_include_directories(${target} SYSTEM PRIVATE "${root}/include" "${root}/include/aclnn")
endfunction()

# A generator expression for the list that `items` comes to, with `prefix` before each that is not empty.
function(foothill_prefixed variable prefix items)
  set(items "$<FILTER:${items},INCLUDE,.>")
  set(${variable} "$<$<NOT:$<STREQUAL:${items},>>:${prefix}$<JOIN:${items},$<SEMICOLON>${prefix}>>" PARENT_SCOPE)
endfunction()
