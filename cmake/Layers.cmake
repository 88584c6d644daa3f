# How the folders of src/ become targets and libraries.

# Defines foothill_<layer>_headers. Each layer's include path shows its own folder alone, through a link in the
# build tree, so that including a layer that is not among USES fails to compile.
function(foothill_layer_headers layer)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES")
  set(window "${PROJECT_BINARY_DIR}/layers/${layer}")
  file(MAKE_DIRECTORY "${window}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/src/${layer}" "${window}/${layer}" SYMBOLIC)
  add_library(foothill_${layer}_headers INTERFACE)
  target_include_directories(foothill_${layer}_headers INTERFACE "${window}" "${PROJECT_SOURCE_DIR}/include")
  foreach(used IN LISTS arg_USES)
    target_link_libraries(foothill_${layer}_headers INTERFACE foothill_${used}_headers)
  endforeach()
endfunction()

# The sources directly in the given folders of src/, whose names may have wildcards.
function(foothill_sources_in variable)
  list(TRANSFORM ARGN REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/src/\\1/*.cc" OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# Compiles each target as one file, since most of a small file's time goes to its headers. Names that are local to
# a file must therefore differ within the target.
function(foothill_unity)
  set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ${FOOTHILL_UNITY} UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# Compiles the given files into libfoothill_core, with the headers of `layer`.
function(foothill_core_objects target layer)
  add_library(${target} OBJECT ${ARGN})
  target_link_libraries(${target} PRIVATE foothill_${layer}_headers)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition -fvisibility-inlines-hidden -fno-plt)
  target_sources(foothill_core PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

# Makes `target` take our libraries from `folder`, even if LD_LIBRARY_PATH leads to another CANN's of the same names.
function(foothill_run_path target folder)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "${folder}" BUILD_WITH_INSTALL_RPATH ON)
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
endfunction()

# A shared library of the toolkit, which exports what cmake/<exports>.map lists. It is a real file with no
# version links, finds its neighbours by $ORIGIN, and is never unloaded, since our threads may be running in it.
function(foothill_toolkit_library target exports)
  add_library(${target} SHARED ${ARGN})
  set(map "${PROJECT_SOURCE_DIR}/cmake/${exports}.map")
  target_link_options(${target} PRIVATE "LINKER:--version-script=${map}" LINKER:-Bsymbolic-functions
                      LINKER:-z,nodelete LINKER:--no-as-needed)
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${FOOTHILL_ROOT}/lib64" LINK_DEPENDS "${map}")
  foothill_run_path(${target} "$ORIGIN")
endfunction()

# One of the vendor-named libraries: the API in the given folders of src/, on top of libfoothill_core.
function(foothill_api_library target layer)
  foothill_sources_in(sources ${ARGN})
  foothill_toolkit_library(${target} api ${sources})
  add_library(Foothill::${target} ALIAS ${target})
  target_link_libraries(${target} PRIVATE foothill_${layer}_headers foothill_core)
  target_compile_options(${target} PRIVATE -fvisibility-inlines-hidden -fno-plt)
  target_include_directories(${target} INTERFACE "${PROJECT_SOURCE_DIR}/include" "${FOOTHILL_ROOT}/include")
endfunction()
