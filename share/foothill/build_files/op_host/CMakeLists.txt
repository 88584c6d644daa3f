aux_source_directory(. host_sources)
list(TRANSFORM host_sources PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")

# The aclnn calls are generated from the definitions.
npu_op_code_gen(SRC ${host_sources} PACKAGE ${vendor_name} OUT_DIR "${ASCEND_AUTOGEN_PATH}")
file(GLOB generated_calls "${ASCEND_AUTOGEN_PATH}/aclnn_*.cpp")

npu_op_library(cust_opapi ACLNN ${generated_calls})
npu_op_library(cust_optiling TILING ${host_sources})
npu_op_package_add(${vendor_name} LIBRARY cust_opapi cust_optiling)
