# find_package(tikicpulib), for the vendor's cpu mode, defines tikicpulib::<chip>. The C++ sources of a target that
# links to one directly are compiled by `foothill cc`.

cmake_policy(VERSION 3.22)
include(GNUInstallDirs)
include("${CMAKE_CURRENT_LIST_DIR}/../Foothill/Toolkit.cmake")

function(foothill_cpu_mode_targets core_version architecture)
  foreach(chip IN LISTS ARGN)
    string(TOLOWER ${chip} lowercase)
    foreach(target tikicpulib::${chip} tikicpulib::${lowercase})
      foothill_host_interface(${target})
      set_property(
        TARGET ${target} PROPERTY INTERFACE_COMPILE_DEFINITIONS ASCENDC_CPU_DEBUG=1 __CCE_KT_TEST__=1
                                  __CCE_AICORE__=${core_version} __NPU_ARCH__=${architecture})
      set_property(TARGET ${target} PROPERTY INTERFACE_COMPILE_FEATURES cxx_std_17)
    endforeach()
  endforeach()
endfunction()

foothill_cpu_mode_targets(100 1001 Ascend910 Ascend910A Ascend910ProA Ascend910ProB Ascend910PremiumA)
foothill_cpu_mode_targets(200 2002 Ascend310P Ascend310P1 Ascend310P3)
foothill_cpu_mode_targets(220 2201 Ascend910B1 Ascend910B2 Ascend910B2C Ascend910B3 Ascend910B4 Ascend910_9381
                          Ascend910_9382 Ascend910_9391 Ascend910_9392)

function(foothill_compile_cpu_mode_in folder)
  get_property(root GLOBAL PROPERTY FOOTHILL_TOOLKIT_ROOT)
  foothill_compiler_option(option)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(libraries TARGET ${target} PROPERTY LINK_LIBRARIES)
    if(libraries MATCHES "tikicpulib::")
      set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER "${root}/bin/foothill" cc ${option})
    endif()
  endforeach()
  get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    foothill_compile_cpu_mode_in("${child}")
  endforeach()
endfunction()

# The targets do not exist yet.
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL foothill_compile_cpu_mode_in "${CMAKE_SOURCE_DIR}")
