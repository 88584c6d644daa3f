# find_package(Foothill) defines:
#   Foothill::foothill   everything that a CANN program links to
#   Foothill::ascendcl, Foothill::nnopbase, Foothill::opapi   the libraries one by one
#   Foothill::hccl       collectives, which a program links to as well if it uses them
#   Foothill_ROOT_DIR    the toolkit root
#   ascendc_library() and its relatives, and foothill_operator_package()

get_filename_component(Foothill_ROOT_DIR "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(TARGET Foothill::foothill)
  return()
endif()

foreach(foothill_library ascendcl nnopbase opapi hccl)
  add_library(Foothill::${foothill_library} SHARED IMPORTED)
  set_target_properties(
    Foothill::${foothill_library}
    PROPERTIES IMPORTED_LOCATION "${Foothill_ROOT_DIR}/lib64/lib${foothill_library}.so"
               IMPORTED_SONAME "lib${foothill_library}.so"
               INTERFACE_INCLUDE_DIRECTORIES "${Foothill_ROOT_DIR}/include;${Foothill_ROOT_DIR}/include/aclnn")
endforeach()
unset(foothill_library)
set_target_properties(Foothill::opapi PROPERTIES INTERFACE_LINK_LIBRARIES "Foothill::nnopbase;Foothill::ascendcl")

add_library(Foothill::foothill INTERFACE IMPORTED)
set_target_properties(Foothill::foothill PROPERTIES INTERFACE_LINK_LIBRARIES Foothill::opapi)

include("${CMAKE_CURRENT_LIST_DIR}/AscendcLibrary.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/OperatorPackage.cmake")
