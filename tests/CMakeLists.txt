# Tests use the public API only. A program is run once for each setting that it should hold under.

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cc)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC Foothill::foothill GTest::gtest Threads::Threads ${CMAKE_DL_LIBS})
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
target_compile_definitions(
  test_support PUBLIC TOOLKIT_ROOT="${FOOTHILL_ROOT}" SOURCE_ROOT="${PROJECT_SOURCE_DIR}"
                      CMAKE_COMMAND="${CMAKE_COMMAND}" EMULATOR="${emulator}")

function(foothill_test_program folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_executable(${folder}_test ${sources})
  target_link_libraries(${folder}_test PRIVATE test_support)
  target_compile_options(${folder}_test PRIVATE -O1) # quicker to build, and quick enough to run
endfunction()

function(foothill_test name folder filter)
  add_test(NAME ${name} COMMAND ${folder}_test --gtest_brief=1 --gtest_filter=${filter})
  # More threads than CI has cores, so that work is split and stolen in many ways.
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "FOOTHILL_THREADS=3;${ARGN}" SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

foothill_test_program(runtime)
set(two_small_devices FOOTHILL_DEVICES=2 FOOTHILL_DEVICE_MEMORY=1G)
foothill_test(runtime runtime "-Blocking.*:Fork.*" ${two_small_devices})
foothill_test(runtime.blocking runtime "Blocking.*:Concurrency.*" ${two_small_devices} ASCEND_LAUNCH_BLOCKING=1)

foothill_test_program(opbase)
foothill_test(opbase opbase "*")

# ThreadSanitizer gains nothing from the arithmetic tests.
if(FOOTHILL_SANITIZE STREQUAL "thread")
  return()
endif()

foothill_test_program(ops)
if(FOOTHILL_SANITIZE)
  foothill_test(ops ops "-Large.*:Determinism.AnyNumber*")
  return() # the rest forks with threads running, measures memory, or links programs without the sanitizer
endif()

foreach(isa baseline ${FOOTHILL_WIDE_ISAS})
  foothill_test(ops.${isa} ops "-Large.*" FOOTHILL_ISA=${isa})
  foothill_test(ops.${isa}.large ops "Large.*" FOOTHILL_ISA=${isa} FOOTHILL_DEVICE_MEMORY=16G)
  set_tests_properties(ops.${isa}.large PROPERTIES RESOURCE_LOCK gigabytes)
endforeach()
foreach(chip Ascend910_9391 Ascend910A Ascend310P3)
  foothill_test(ops.${chip} ops "Chip.*" FOOTHILL_SOC=${chip})
endforeach()

if(CMAKE_CROSSCOMPILING)
  return()
endif()
foothill_test(runtime.fork runtime "Fork.*")
foreach(folder cli install)
  foothill_test_program(${folder})
  foothill_test(${folder} ${folder} "*")
endforeach()
