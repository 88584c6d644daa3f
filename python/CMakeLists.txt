# The wheel. Its install prefix is foothill/toolkit, so the Python package is the folder above.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cc)
# The module uses Python's stable ABI alone, so one wheel serves every version. The part of nanobind that depends on the
# version is the package nanobind-backend.
nanobind_add_module(_native BACKEND_MODULE nanobind_backend NOMINSIZE NB_DOMAIN foothill NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_native PRIVATE foothill_opbase_headers foothill_trace_headers foothill_core opapi)
foothill_run_path(_native "$ORIGIN/toolkit/lib64")

add_custom_command(
  OUTPUT aclnn.pyi operators.json
  COMMAND Python::Interpreter -I "${CMAKE_CURRENT_SOURCE_DIR}/foothill/_prototypes.py" "$<TARGET_FILE:foothill>"
  DEPENDS foothill opapi foothill/_prototypes.py
  COMMENT "Describing the operators to Python"
  VERBATIM)
add_custom_target(foothill_python_stubs ALL DEPENDS aclnn.pyi operators.json)

install(TARGETS _native LIBRARY DESTINATION ..)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/aclnn.pyi" "${CMAKE_CURRENT_BINARY_DIR}/operators.json" DESTINATION ..)
