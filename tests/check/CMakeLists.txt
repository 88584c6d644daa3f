# The faulty programs are one executable, which the tests run under `foothill check`.

file(GLOB case_sources CONFIGURE_DEPENDS programs/*.cc)
add_executable(check_cases ${case_sources})
target_link_libraries(check_cases PRIVATE probes hccl)
target_compile_options(check_cases PRIVATE -O1 -g1 -fno-optimize-sibling-calls) # as `foothill cc` does

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(check_test ${sources})
target_link_libraries(check_test PRIVATE test_support json)
target_compile_options(check_test PRIVATE -O0)
target_compile_definitions(check_test PRIVATE CASES="$<TARGET_FILE:check_cases>")
add_dependencies(check_test check_cases foothill)
foothill_unity(check_test check_cases)

if(FOOTHILL_SANITIZE STREQUAL "thread")
  # Some of the faulty programs have real races. By default TSan sleeps for a second at the end of each program.
  foothill_test(check check "Twins.*" TSAN_OPTIONS=atexit_sleep_ms=0)
elseif(FOOTHILL_SANITIZE)
  foothill_test(check check "Twins.*:Faults.AreReported*:Suppressions.*:Trace.Shows*")
  set_tests_properties(check PROPERTIES COST 1) # the longest starts first
else()
  foothill_test(check check "-Mutants.*:Faults.AreReported*:Faults.ComeInEach*")
  foothill_test(check.mutants check "Mutants.*")

  file(GLOB generator_sources CONFIGURE_DEPENDS generator/*.cc)
  add_executable(check_generator ${generator_sources})
  target_link_libraries(check_generator PRIVATE Foothill::foothill)
  target_compile_options(check_generator PRIVATE -O1 -g1 -fno-optimize-sibling-calls)
  foothill_unity(check_generator)
  add_test(NAME check.generated COMMAND check_generator 1 100) # `./dev generate` runs more
endif()
