# Tests use the public API only. A program is run once for each setting that it should hold under.

add_subdirectory(fuzz)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cc)
add_library(test_support STATIC ${support_sources})
foothill_unity(test_support)
target_include_directories(test_support PUBLIC .)
target_compile_options(test_support PRIVATE -O1)
target_link_libraries(test_support PUBLIC Foothill::foothill GTest::gtest)
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
target_compile_definitions(
  test_support PUBLIC TOOLKIT_ROOT="${FOOTHILL_ROOT}" SOURCE_ROOT="${PROJECT_SOURCE_DIR}"
                      CMAKE_COMMAND="${CMAKE_COMMAND}" EMULATOR="${emulator}")

if(NOT FOOTHILL_SANITIZE)
  add_library(failing_heap OBJECT support/heap/failing_heap.cc)
  target_include_directories(failing_heap PUBLIC .)
endif()

function(foothill_test_program folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_executable(${folder}_test ${sources})
  target_link_libraries(${folder}_test PRIVATE test_support)
  target_compile_options(${folder}_test PRIVATE -O0) # optimising would take longer than it saves
  foothill_unity(${folder}_test)
endfunction()

function(foothill_test name folder filter)
  add_test(NAME ${name} COMMAND ${folder}_test --gtest_brief=1 --gtest_filter=${filter})
  # More threads than CI has cores, so that work is split and stolen in many ways.
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "FOOTHILL_THREADS=3;${ARGN}" SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

foothill_test_program(runtime)
target_link_libraries(runtime_test PRIVATE acl_op_compiler)
set(two_small_devices FOOTHILL_DEVICES=2 FOOTHILL_DEVICE_MEMORY=1G)
foothill_test(runtime runtime "-Blocking.*:Fork.*" ${two_small_devices})
foothill_test(runtime.blocking runtime "Blocking.*:Concurrency.*" ${two_small_devices} ASCEND_LAUNCH_BLOCKING=1)

foothill_test_program(hccl)
target_link_libraries(hccl_test PRIVATE hccl)
if(FOOTHILL_SANITIZE)
  set_source_files_properties(hccl/lack_of_memory_test.cc PROPERTIES HEADER_FILE_ONLY ON)
else()
  target_link_libraries(hccl_test PRIVATE failing_heap)
endif()
set(hccl_settings FOOTHILL_DEVICES=8 FOOTHILL_DEVICE_MEMORY=1G HCCL_CONNECT_TIMEOUT=60 HCCL_EXEC_TIMEOUT=60)
if(FOOTHILL_SANITIZE OR CMAKE_CROSSCOMPILING)
  list(APPEND hccl_settings RANKS_ARE_THREADS=1)
  # Those that fork, and the values of two and of eight ranks, which take long here and reach no other code.
  set(left_out ":Death.*:Footprint.*:Forked.*:OneMachine.*:Strangers.*:Ranks/*/1:Ranks/*/3")
  set(left_out_of_network ":Meeting.*:Waiting.*:Ranks/*/0")
endif()
foothill_test(hccl hccl "-Network.*${left_out}" ${hccl_settings})
foothill_test(hccl.blocking hccl "OneThread.*-*KeepsItsOrder:*ManyQueued*" ${hccl_settings} ASCEND_LAUNCH_BLOCKING=1)
if(TARGET foothill_gloo)
  foothill_test(hccl.network hccl "-LackOfMemory.*:OneThread.*:Forked.*:OneMachine.*${left_out}${left_out_of_network}"
                ${hccl_settings} HCCL_IF_IP=127.0.0.1)
endif()
find_library(FOOTHILL_JEMALLOC libjemalloc.so.2)
if(TARGET foothill_gloo AND FOOTHILL_JEMALLOC AND NOT FOOTHILL_SANITIZE)
  # Jobs often preload an allocator, which a deeply bound Gloo would pass over.
  foothill_test(hccl.jemalloc hccl "LongMessages.*" ${hccl_settings} HCCL_IF_IP=127.0.0.1 LD_PRELOAD=${FOOTHILL_JEMALLOC})
endif()

foothill_test_program(opbase)
if(FOOTHILL_SANITIZE)
  set_source_files_properties(opbase/heap_test.cc PROPERTIES HEADER_FILE_ONLY ON)
endif()
foothill_test(opbase opbase "*")

if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(authoring)
  add_subdirectory(check)
endif()

foothill_test_program(ascendc)
target_compile_options(ascendc_test PRIVATE -g1 -fno-optimize-sibling-calls) # as `foothill cc` does
if(NOT FOOTHILL_SANITIZE)
  target_compile_options(ascendc_test PRIVATE -O1)
endif()

# Every instruction must work under a profile too. tests/python/profile looks at what that says.
set(profiled "-Trap.*:Timeout.*:Stall.*")
if(FOOTHILL_SANITIZE)
  set(profiled "SyncAll.*:Cores.*:Matmul.Float:Atomics.*:Templates.MatmulPasses*")
endif()
foothill_test(ascendc.profiled ascendc ${profiled} FOOTHILL_DEVICES=2 FOOTHILL_PROFILE_JOURNAL=/dev/null)

# ThreadSanitizer gains nothing from the arithmetic tests.
if(FOOTHILL_SANITIZE STREQUAL "thread")
  foreach(subject arithmetic cast cube everyday high_level library matmul_forms reduce shuffle templates)
    set_source_files_properties(ascendc/${subject}_test.cc PROPERTIES HEADER_FILE_ONLY ON)
  endforeach()
  foothill_test(ascendc ascendc "Launch.Runs*:Launch.Memory*:SyncAll.*:Cores.*:Matmul.Float:Atomics.*:Fault.*" FOOTHILL_DEVICES=2)
  return()
endif()

foothill_test_program(ops)
target_compile_options(ops_test PRIVATE -O1) # its references compute much
if(FOOTHILL_SANITIZE)
  foothill_test(ops ops "-Large.*:Determinism.AnyNumber*")
  foothill_test(ascendc ascendc "-Trap.*:Timeout.*:Stall.ABlock*" FOOTHILL_DEVICES=2) # a sanitizer reports a trap itself
  return() # the rest forks with threads running, measures memory, or links programs without the sanitizer
endif()

foreach(isa baseline ${FOOTHILL_WIDE_ISAS})
  foothill_test(ops.${isa} ops "-Large.*" FOOTHILL_ISA=${isa})
  foothill_test(ops.${isa}.large ops "Large.*" FOOTHILL_ISA=${isa} FOOTHILL_DEVICE_MEMORY=16G)
  set_tests_properties(ops.${isa}.large PROPERTIES RESOURCE_LOCK gigabytes)
  foothill_test(opbase.${isa} opbase "HostData*" FOOTHILL_ISA=${isa})
  foothill_test(ascendc.${isa} ascendc "-Timeout.*:Stall.*" FOOTHILL_ISA=${isa} FOOTHILL_DEVICES=2)
endforeach()
foothill_test(ascendc.stall ascendc "Stall.*")
foothill_test(ascendc.timeout ascendc "Timeout.*" FOOTHILL_KERNEL_TIMEOUT=2)
foreach(chip Ascend910_9391 Ascend910A Ascend310P3)
  foothill_test(ops.${chip} ops "Chip.*" FOOTHILL_SOC=${chip})
endforeach()

if(CMAKE_CROSSCOMPILING)
  return()
endif()
foothill_test(runtime.fork runtime "Fork.*")

add_subdirectory(soak)

foreach(folder cli install)
  foothill_test_program(${folder})
  foothill_test(${folder} ${folder} "*")
endforeach()
set_tests_properties(cli PROPERTIES COST 1) # the longest starts first

find_program(FOOTHILL_GCC g++ REQUIRED)
find_program(FOOTHILL_CLANG clang++ REQUIRED)
target_compile_definitions(cli_test PRIVATE GCC="${FOOTHILL_GCC}" CLANG="${FOOTHILL_CLANG}")

# The kernel tests once more, built by `foothill cc` with whichever compiler did not build the rest.
set(other_compiler "${FOOTHILL_GCC}")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(other_compiler "${FOOTHILL_CLANG}")
endif()
get_target_property(sources ascendc_test SOURCES)
list(TRANSFORM sources REPLACE "(.+)" "#include \"\\1\"\n" OUTPUT_VARIABLE lines)
string(JOIN "" lines ${lines})
file(CONFIGURE OUTPUT other.cc CONTENT "@lines@" @ONLY)
add_custom_command(
  OUTPUT other.o
  COMMAND "${CMAKE_COMMAND}" -E env "FOOTHILL_CXX=${other_compiler}" "$<TARGET_FILE:foothill>" cc -O0 -fPIC -MD
          "-I${CMAKE_CURRENT_SOURCE_DIR}" "-I$<JOIN:$<TARGET_PROPERTY:GTest::gtest,INTERFACE_INCLUDE_DIRECTORIES>,;-I>"
          -std=gnu++17 -c other.cc -o "${CMAKE_CURRENT_BINARY_DIR}/other.o"
  DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/other.cc" foothill foothill_operator_headers
  DEPFILE other.d
  COMMAND_EXPAND_LISTS VERBATIM)
add_executable(ascendc_other_test other.o)
target_link_libraries(ascendc_other_test PRIVATE test_support)
foothill_test(ascendc.other_compiler ascendc_other "-Timeout.*:Stall.*" FOOTHILL_DEVICES=2)
