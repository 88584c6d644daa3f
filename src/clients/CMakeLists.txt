# What exists only to suit a client. Most of it is generated from the lists below.

foothill_layer_headers(clients USES runtime)

# torch_npu binds these as it loads, and calls them only for a feature that Foothill lacks. The manual lists them.
function(refuse feature)
  list(TRANSFORM ARGN REPLACE ".+" "FOOTHILL_REFUSE(\\0, \"${feature}\")\n")
  string(JOIN "" refusals "${refusals}" ${ARGN})
  set(refusals "${refusals}" PARENT_SCOPE)
endfunction()
refuse("the device's profiler; use foothill trace" MsprofGetHashId MsprofRegisterCallback MsprofReportAdditionalInfo
       MsprofReportApi MsprofReportCompactInfo MsprofSysCycleTime)
refuse("dumps of operators' data" aclmdlInitDump aclmdlSetDump aclmdlFinalizeDump)
refuse("kernels that were compiled for a device; build them with foothill cc" aclrtBinaryLoadFromData
       aclrtGetFunctionAddr rtDevBinaryRegister rtFunctionRegister rtGetC2cCtrlAddr rtKernelLaunch)
refuse("device memory that processes share" aclrtDeviceGetBareTgid aclrtMemExportToShareableHandle
       aclrtMemImportFromShareableHandle aclrtMemSetPidToShareableHandle)
configure_file(refusals.cc.in refusals.cc @ONLY)

# libge_runner is among the libraries that torch_npu needs, so this one's constructors run just before its own.
foothill_api_library(foothill_torch_npu clients clients/torch_npu)
target_sources(foothill_torch_npu PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/refusals.cc")

# Clients look up runtime functions through their handle to this library.
foothill_api_library(acl_op_compiler ops clients)
target_link_libraries(acl_op_compiler PUBLIC ascendcl PRIVATE opapi)
foothill_unity(foothill_torch_npu)

# torch_npu computes a Fourier transform of one axis with this library if it finds it, and else with matrices.
foothill_api_library(asdsip ops clients/asdsip)

foothill_api_library(runtime clients clients/runtime)

# Libraries that must be there, and have no code of their own.
set(empty_libraries acl_tdt_channel ascend_kernel_hook ge_runner graph ms_tools_ext)
file(CONFIGURE OUTPUT empty.c CONTENT "typedef int empty;\n")
foreach(library IN LISTS empty_libraries)
  foothill_toolkit_library(${library} api "${CMAKE_CURRENT_BINARY_DIR}/empty.c")
endforeach()
foreach(library ge_runner ms_tools_ext)
  target_link_libraries(${library} PRIVATE foothill_torch_npu)
endforeach()
install(TARGETS foothill_torch_npu acl_op_compiler asdsip runtime ${empty_libraries} LIBRARY DESTINATION lib64)

# Likewise folders. A wheel cannot hold an empty one.
foreach(folder compiler opp runtime)
  file(CONFIGURE OUTPUT "${FOOTHILL_ROOT}/${folder}/README" CONTENT "torch_npu does not load unless this folder exists.\n")
  install(FILES "${FOOTHILL_ROOT}/${folder}/README" DESTINATION ${folder})
endforeach()
