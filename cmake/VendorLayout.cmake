# The paths at which the vendor's scripts expect the parts of a toolkit. A wheel cannot hold symbolic links, so each
# is a small file that leads to the real one.

# Writes a file of the toolkit root, in the build tree and in an install. `kind` is FILES or PROGRAMS.
function(foothill_root_file kind path text)
  file(CONFIGURE OUTPUT "${FOOTHILL_ROOT}/${path}" CONTENT "@text@\n" @ONLY)
  if(kind STREQUAL "PROGRAMS")
    file(CHMOD "${FOOTHILL_ROOT}/${path}" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
         WORLD_READ WORLD_EXECUTE)
  endif()
  cmake_path(GET path PARENT_PATH folder)
  install(${kind} "${FOOTHILL_ROOT}/${path}" DESTINATION "${folder}")
endfunction()

foothill_root_file(FILES bin/setenv.bash [[source "$(dirname -- "${BASH_SOURCE:-$0}")/../set_env.sh"]])

set(tools bisheng ccec msopgen msprof)
set(subcommands cc cc msopgen msprof)
foreach(tool subcommand IN ZIP_LISTS tools subcommands)
  foothill_root_file(PROGRAMS bin/${tool}
                     "#!/bin/sh\nexec \"$(dirname -- \"$(readlink -f -- \"$0\")\")/foothill\" ${subcommand} \"$@\"")
endforeach()

function(foothill_forward_cmake path to)
  cmake_path(GET path PARENT_PATH folder)
  file(RELATIVE_PATH to "/${folder}" "/share/cmake/${to}")
  foothill_root_file(FILES ${path} "${ARGN}include(\"\${CMAKE_CURRENT_LIST_DIR}/${to}\")")
endfunction()
foreach(folder compiler/tikcpp/ascendc_kernel_cmake tools/tikcpp/ascendc_kernel_cmake)
  foothill_forward_cmake(${folder}/ascendc.cmake Foothill/AscendcLibrary.cmake "include(GNUInstallDirs)\n")
  foothill_forward_cmake(${folder}/ASCConfig.cmake ASC/ASCConfig.cmake)
endforeach()
foothill_forward_cmake(tools/tikicpulib/lib/cmake/tikicpulib-config.cmake tikicpulib/tikicpulib-config.cmake)

# Link names are linker scripts. They end in .a, since the loader would refuse one that it took for a library.
set(arch_folder ${CMAKE_SYSTEM_PROCESSOR}-linux)
function(foothill_link_name name library)
  foreach(folder IN LISTS ARGN)
    file(RELATIVE_PATH real "/${folder}" "/lib64/lib${library}.so")
    foothill_root_file(FILES ${folder}/lib${name}.a "/* For the linker: -l${name} is this library. */\nINPUT(${real})")
  endforeach()
endfunction()
set(other_folders ${arch_folder}/lib64 ${arch_folder}/devlib acllib/lib64)
foreach(library acl_op_compiler ascendcl graph hccl hcomm nnopbase opapi runtime)
  foothill_link_name(${library} ${library} ${other_folders})
endforeach()
# What the vendor has in these is in our headers, which call libnnopbase.
foreach(name ascendalog c_sec exe_graph graph_base platform register tiling_api)
  foothill_link_name(${name} nnopbase lib64 ${other_folders})
endforeach()

# The operators' headers and the chips' files are there only after the build, so the build tree has links.
foreach(folder ${arch_folder} acllib)
  file(CREATE_LINK ../include "${FOOTHILL_ROOT}/${folder}/include" SYMBOLIC)
endforeach()
install(DIRECTORY "${FOOTHILL_ROOT}/${arch_folder}/data" DESTINATION ${arch_folder})
install(CODE "set(arch_folder ${arch_folder})")
install(
  CODE [[
  set(root "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
  get_filename_component(root "${root}" ABSOLUTE)
  function(forward_headers folder)
    list(TRANSFORM ARGN PREPEND "${root}/include/")
    file(GLOB_RECURSE headers RELATIVE "${root}" ${ARGN})
    list(FILTER headers EXCLUDE REGEX "^include/foothill/")
    foreach(header IN LISTS headers)
      get_filename_component(parent "/${folder}/${header}" DIRECTORY)
      file(RELATIVE_PATH real "${parent}" "/${header}")
      file(WRITE "${root}/${folder}/${header}" "#include \"${real}\"\n")
    endforeach()
  endfunction()
  forward_headers(${arch_folder} *.h)
  forward_headers(acllib acl/*.h aclnn/*.h)
  ]])
