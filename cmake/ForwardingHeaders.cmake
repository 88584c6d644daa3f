# The vendor's toolkit has many paths to the parts of a few headers, and programs use them all.

# Writes <folder><name>.h for each folder and name, which includes `header`.
function(foothill_forward header)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "IN;NAMES")
  foreach(folder IN LISTS arg_IN)
    foreach(name IN LISTS arg_NAMES)
      cmake_path(SET path NORMALIZE "${folder}/${name}.h")
      if(EXISTS "${PROJECT_SOURCE_DIR}/include/${path}")
        continue()
      endif()
      cmake_path(GET path PARENT_PATH parent)
      file(RELATIVE_PATH target "/include/${parent}" "/include/${header}")
      file(CONFIGURE OUTPUT "${FOOTHILL_ROOT}/include/${path}"
           CONTENT "// Programs use this name for a part of ${header}.\n#include \"${target}\"\n")
      install(FILES "${FOOTHILL_ROOT}/include/${path}" DESTINATION "include/${parent}")
    endforeach()
  endforeach()
endfunction()

set(interfaces block_sync cache common conv2d data_copy determine_compute_sync dump_tensor fixpipe gemm mm proposal
               scalar set_atomic sys_var utils vec_binary vec_binary_scalar vec_brcb vec_cmpsel vec_createvecindex
               vec_duplicate vec_gather vec_gather_mask vec_mulcast vec_reduce vec_scatter vec_ternary_scalar
               vec_transpose vec_unary vec_vconv)
list(TRANSFORM interfaces REPLACE ".+" "kernel_operator_\\0_intf")
foothill_forward(
  kernel_operator.h
  IN . basic_api ascendc/basic_api
  NAMES kernel_operator kernel_operator_intf kernel_basic_intf kernel_common kernel_event kernel_log kernel_macros
        kernel_reg kernel_tensor kernel_tensor_impl kernel_tpipe kernel_tpipe_impl kernel_type kernel_utils ${interfaces})
foothill_forward(kernel_operator_list_tensor_intf.h IN basic_api ascendc/basic_api NAMES kernel_operator_list_tensor_intf)

set(library activation/softmax activation/softmaxflash activation/softmaxflashv2 activation/softmaxgrad
            activation/simplesoftmax activation/logsoftmax activation/geglu activation/gelu activation/reglu
            activation/sigmoid activation/silu activation/swiglu activation/swish index/arithprogression index/arange
            math/clamp math/cumsum math/erf math/exp math/fmod math/log math/power math/sin math/cos math/tanh math/xor
            normalization/layernorm normalization/normalize normalization/rmsnorm pad/broadcast pad/pad
            quantization/ascend_antiquant quantization/ascend_dequant quantization/ascend_quant reduce/mean
            reduce/reduce reduce/sum select/selectwithbytesmask sort/sort sort/topk)
foothill_forward(kernel_operator.h IN lib adv_api NAMES ${library})
foothill_forward(lib/matmul_intf.h IN lib adv_api
                 NAMES kernel_api matmul_intf matmul/matmul matmul/matmul_intf matmul/matmul_client matmul/tiling
                       matrix/matmul/matmul matrix/matmul/tiling)

list(TRANSFORM library APPEND _tiling)
foreach(folder matmul matrix)
  list(APPEND library ${folder}/matmul_tiling ${folder}/matmul_tiling_base ${folder}/matmul_tilingdata ${folder}/bmm_tiling)
endforeach()
foothill_forward(tiling/tiling_api.h IN lib tiling NAMES tiling_api ${library})
foothill_forward(tiling/platform/platform_ascendc.h IN . platform ascendc/host_api/tiling/platform NAMES platform_ascendc)
foothill_forward(ascendc/host_api/tiling/template_argument.h IN tiling NAMES template_argument)
foothill_forward(register/op_impl_registry.h IN register NAMES device_op_impl_registry)
