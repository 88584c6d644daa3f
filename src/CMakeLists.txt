foothill_layer_headers(base)
foothill_layer_headers(compute USES base)
foothill_layer_headers(runtime USES base)
foothill_layer_headers(ascendc USES compute runtime)
foothill_layer_headers(opbase USES ascendc)
foothill_layer_headers(ops USES opbase)
foothill_layer_headers(hccl USES compute runtime)
foothill_layer_headers(check USES ascendc)
foothill_layer_headers(trace USES ascendc)
foothill_layer_headers(cli USES opbase check trace)

# libfoothill_core holds all state and all the machinery.
foothill_toolkit_library(foothill_core core)
target_link_libraries(foothill_core PRIVATE libbacktrace)
foreach(layer base compute runtime ascendc opbase hccl check trace)
  foothill_sources_in(sources ${layer} ${layer}/* ${layer}/profile/*)
  list(FILTER sources EXCLUDE REGEX "(/api/[^/]+|_simd|_eigen)\\.cc$") # these have targets of their own, below
  foothill_core_objects(foothill_${layer} ${layer} ${sources})
endforeach()
# Fibers switch stacks, which a shadow stack does not survive. One object without the mark turns them off for a
# process, where the compiler would otherwise mark them all.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(no_shadow_stack -fcf-protection=none -fcf-protection=branch)
else()
  set(no_shadow_stack -mbranch-protection=bti)
endif()
set_source_files_properties(ascendc/fiber.cc PROPERTIES COMPILE_OPTIONS "${no_shadow_stack};-fno-lto")
# The source includes these files of its folder with the assembler's .incbin.
function(foothill_embed source)
  cmake_path(GET source PARENT_PATH folder)
  set(folder "${CMAKE_CURRENT_SOURCE_DIR}/${folder}")
  list(TRANSFORM ARGN PREPEND "${folder}/")
  set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "-I${folder};-fno-lto" OBJECT_DEPENDS "${ARGN}")
endfunction()
foothill_embed(check/rules/table_text.cc device_rules.tsv)
foothill_embed(trace/profile/costs/costs_text.cc costs.tsv)
foothill_embed(cli/profile/page_text.cc page.html page.css page.js)
target_link_libraries(foothill_base PRIVATE libbacktrace)
target_link_libraries(foothill_runtime PRIVATE json)
target_link_libraries(foothill_check PRIVATE json)
target_link_libraries(foothill_trace PRIVATE json)

# Only files named *_eigen.cc see Eigen. It is slow to compile, and twice as slow with instruments, which would check
# little but its own code.
foothill_sources_in(eigen_sources compute/*)
list(FILTER eigen_sources INCLUDE REGEX "_eigen\\.cc$")
foothill_core_objects(foothill_eigen compute ${eigen_sources})
target_link_libraries(foothill_eigen PRIVATE eigen)
target_compile_definitions(foothill_eigen PRIVATE EIGEN_DONT_PARALLELIZE EIGEN_MPL2_ONLY EIGEN_NO_DEBUG)
target_compile_options(foothill_eigen PRIVATE -O2 -g0 -fno-sanitize=all)

# The inner loops, once per instruction set. src/compute/simd/target.h tells how the copies are kept apart.
set(highway_target_avx2 HWY_AVX2)
set(highway_target_avx512 HWY_AVX3)
set(highway_target_baseline ${highway_target_${FOOTHILL_BASELINE_ISA}})
foothill_sources_in(simd_sources compute/*)
list(FILTER simd_sources INCLUDE REGEX "_simd\\.cc$")
foreach(isa baseline ${FOOTHILL_WIDE_ISAS})
  foothill_core_objects(foothill_simd_${isa} compute ${simd_sources})
  target_link_libraries(foothill_simd_${isa} PRIVATE highway)
  target_compile_definitions(
    foothill_simd_${isa} PRIVATE FOOTHILL_ISA=${isa} FOOTHILL_IS_BASELINE=$<STREQUAL:${isa},baseline>
                                 HWY_COMPILE_ONLY_STATIC
                                 "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
  if(highway_target_${isa})
    target_compile_definitions(foothill_simd_${isa} PRIVATE HWY_BASELINE_TARGETS=${highway_target_${isa}})
  endif()
  # Tensors may have any alignment, which Highway's unaligned loads allow but their pointer types do not say.
  target_compile_options(foothill_simd_${isa} PRIVATE -fno-sanitize=alignment -fno-strict-aliasing)
  if(FOOTHILL_SANITIZE MATCHES "address")
    # These checks double the time to compile the loops, in which ASan sees any stray access anyway.
    target_compile_options(foothill_simd_${isa} PRIVATE -fno-sanitize-address-use-after-scope
                                                        -fno-sanitize=null,vptr,object-size,pointer-overflow)
  endif()
endforeach()
# These loops are long chains of dependent steps. GCC interleaves the chains of several vectors only if asked.
set_source_files_properties(
  compute/elementwise/exact_math_simd.cc compute/elementwise/math_simd.cc
  PROPERTIES COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU>:-fschedule-insns;-fsched-pressure>")
foreach(target foothill_base foothill_compute)
  target_compile_definitions(${target} PRIVATE "FOOTHILL_HAVE_AVX2=$<IN_LIST:avx2,${FOOTHILL_WIDE_ISAS}>"
                                               "FOOTHILL_HAVE_AVX512=$<IN_LIST:avx512,${FOOTHILL_WIDE_ISAS}>")
endforeach()

# A kernel's instructions are in libascendcl, the one library that its host program is sure to link.
foothill_api_library(ascendcl ascendc runtime/api ascendc/api ascendc/api/*)
foothill_api_library(nnopbase opbase opbase/api)
foothill_api_library(opapi ops ops/*)
# Clients look up descriptor functions through their handle to libopapi.
target_link_libraries(opapi PUBLIC nnopbase ascendcl)

add_subdirectory(hccl)
add_subdirectory(clients)

# These programs call nothing in libopapi, but loading it registers the operators.
function(foothill_program target)
  add_executable(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE foothill_cli_headers foothill_core opapi)
  target_link_options(${target} PRIVATE LINKER:--no-as-needed)
endfunction()

foothill_sources_in(cli_sources cli cli/*)
list(FILTER cli_sources EXCLUDE REGEX "/(write_headers|npu_smi)\\.cc$")
foothill_program(foothill ${cli_sources})
target_link_libraries(foothill PRIVATE cli11 json)
foothill_program(npu-smi cli/npu_smi.cc)
foreach(program foothill npu-smi)
  target_compile_definitions(${program} PRIVATE FOOTHILL_VERSION="${PROJECT_VERSION}")
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${FOOTHILL_ROOT}/bin")
  foothill_run_path(${program} "$ORIGIN/../lib64")
endforeach()

# The inner loops stay apart: headers are little of their time, and each file can have a core.
set(unit_targets foothill_base foothill_compute foothill_runtime foothill_ascendc foothill_opbase foothill_hccl
                 foothill_check foothill_trace ascendcl nnopbase opapi hccl foothill)
foothill_unity(${unit_targets})
if(FOOTHILL_SANITIZE)
  # Optimising instrumented code takes longer than it saves, but for the loops that compute.
  foreach(target IN LISTS unit_targets ITEMS foothill_eigen)
    target_compile_options(${target} PRIVATE -O0)
  endforeach()
else()
  target_compile_options(foothill PRIVATE -O1) # it mostly waits for the compiler
endif()

foothill_program(foothill-write-headers cli/write_headers.cc cli/c_headers.cc)
add_custom_command(
  OUTPUT operator_headers.stamp
  COMMAND foothill-write-headers "${FOOTHILL_ROOT}/include"
          "${FOOTHILL_ROOT}/${CMAKE_SYSTEM_PROCESSOR}-linux/data/platform_config"
  COMMAND "${CMAKE_COMMAND}" -E touch operator_headers.stamp
  DEPENDS foothill-write-headers opapi
  COMMENT "Writing the operator headers"
  VERBATIM)
add_custom_target(foothill_operator_headers ALL DEPENDS operator_headers.stamp)

# What a client links to, under the name that the installed package gives it.
add_library(foothill_toolkit INTERFACE)
add_library(Foothill::foothill ALIAS foothill_toolkit)
target_link_libraries(foothill_toolkit INTERFACE opapi)
add_dependencies(foothill_toolkit foothill_operator_headers)
