# For `./dev soak`.

# The probe's source has the table by which any operator can be called from a line of text.
add_custom_command(OUTPUT probe.cpp COMMAND foothill probe -o probe.cpp DEPENDS foothill opapi VERBATIM)
add_library(soak_probe OBJECT "${CMAKE_CURRENT_BINARY_DIR}/probe.cpp")
target_link_libraries(soak_probe PRIVATE Foothill::foothill)
target_compile_definitions(soak_probe PRIVATE main=ProbeMain)
target_compile_options(soak_probe PRIVATE -O0)
set_target_properties(soak_probe PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(soak_test ${sources})
foothill_unity(soak_test)
target_include_directories(soak_test PRIVATE "${PROJECT_SOURCE_DIR}/share/foothill")
target_compile_definitions(soak_test PRIVATE SOURCE_ROOT="${PROJECT_SOURCE_DIR}")
target_compile_options(soak_test PRIVATE -O1)
target_link_libraries(soak_test PRIVATE soak_probe failing_heap Foothill::foothill hccl asdsip)
set_target_properties(soak_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
