# CMake runs this when a project first enables ASC, and reads the file that it writes in every run.

get_filename_component(foothill_compiler "${CMAKE_CURRENT_LIST_DIR}/../../../bin/bisheng" ABSOLUTE)
set(CMAKE_ASC_COMPILER "${foothill_compiler}" CACHE FILEPATH "The Ascend C compiler")
set(CMAKE_ASC_COMPILER_ENV_VAR "ASC")
include(CMakeFindBinUtils)

# It links whatever has one of its objects, since it adds the toolkit's libraries.
file(
  CONFIGURE
  OUTPUT "${CMAKE_PLATFORM_INFO_DIR}/CMakeASCCompiler.cmake"
  CONTENT [=[
set(CMAKE_ASC_COMPILER [[@CMAKE_ASC_COMPILER@]])
set(CMAKE_AR [[@CMAKE_AR@]])
set(CMAKE_RANLIB [[@CMAKE_RANLIB@]])
set(CMAKE_ASC_COMPILER_LOADED 1)
set(CMAKE_ASC_COMPILER_ENV_VAR ASC)
set(CMAKE_ASC_SOURCE_FILE_EXTENSIONS asc)
set(CMAKE_ASC_IGNORE_EXTENSIONS h;hpp;o)
set(CMAKE_ASC_LINKER_PREFERENCE 40)
set(CMAKE_ASC_LINKER_PREFERENCE_PROPAGATES 1)
]=]
  @ONLY)
