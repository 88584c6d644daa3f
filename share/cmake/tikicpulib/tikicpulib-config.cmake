# find_package(tikicpulib), for the vendor's cpu mode, defines tikicpulib::<chip>. The C++ sources of a target that
# links to one directly are compiled by `foothill cc`.

cmake_policy(VERSION 3.22)
include(GNUInstallDirs)
include("${CMAKE_CURRENT_LIST_DIR}/../Foothill/Toolkit.cmake")

# There is one for each simulated chip, and for each family by its name in AddConfig, also in lower case.
function(foothill_cpu_mode_targets)
  foothill_chip_files(files)
  foreach(file IN LISTS files)
    file(STRINGS "${file}" lines REGEX "^(SoC_version|Short_SoC_version|Core_version|NpuArch)=")
    list(TRANSFORM lines REPLACE ".*=" "")
    list(POP_FRONT lines chip family core_version architecture)
    foreach(name ${chip} ${family})
      string(TOLOWER ${name} lowercase)
      foreach(target tikicpulib::${name} tikicpulib::${lowercase})
        foothill_host_interface(${target})
        set_property(
          TARGET ${target} PROPERTY INTERFACE_COMPILE_DEFINITIONS ASCENDC_CPU_DEBUG=1 __CCE_KT_TEST__=1
                                    __CCE_AICORE__=${core_version} __NPU_ARCH__=${architecture} FOOTHILL_CHIP=${name})
        set_property(TARGET ${target} PROPERTY INTERFACE_COMPILE_FEATURES cxx_std_17)
      endforeach()
    endforeach()
  endforeach()
endfunction()

foothill_cpu_mode_targets()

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
