foothill_api_library(hccl hccl hccl/api)
# torch_npu looks for the group calls in this library, and other programs link libhccl alone.
foothill_toolkit_library(hcomm api api/groups.cc)
target_link_libraries(hcomm PRIVATE foothill_hccl_headers foothill_core)
install(TARGETS hccl hcomm LIBRARY DESTINATION lib64)

# Collectives across machines. Only this module sees Gloo, and nothing links to it.
if(NOT FOOTHILL_GLOO)
  return()
endif()
find_path(gloo_INCLUDE_DIR gloo/allreduce.h)
find_library(gloo_LIBRARY gloo)
# Debian keeps it in /usr/lib, where a cross build finds the host's.
if(gloo_INCLUDE_DIR AND gloo_LIBRARY)
  include(CheckCXXSourceCompiles)
  set(CMAKE_REQUIRED_LIBRARIES "${gloo_LIBRARY}")
  check_cxx_source_compiles("int main() {}" gloo_LINKS)
endif()
if(gloo_INCLUDE_DIR AND gloo_LIBRARY AND gloo_LINKS)
  foothill_toolkit_library(foothill_gloo gloo network/gloo/engine.cc)
  target_include_directories(foothill_gloo SYSTEM PRIVATE "${gloo_INCLUDE_DIR}")
  target_link_libraries(foothill_gloo PRIVATE foothill_hccl_headers "${gloo_LIBRARY}")
  target_compile_options(foothill_gloo PRIVATE -O1) # it only passes calls on
  add_dependencies(hccl foothill_gloo)
  install(TARGETS foothill_gloo LIBRARY DESTINATION lib64)
else()
  message(STATUS "Gloo was not found, so collectives will work on one machine only")
endif()
