# For `./dev fuzz`. These call the parsers themselves, since a process for each input would be too slow.

set(cli "${PROJECT_SOURCE_DIR}/src/cli")
set(token_sources ${cli}/cc/tokens.cc ${cli}/cc/declarations.cc ${cli}/cc/kernel_definitions.cc)
set(rewriter_sources ${token_sources} ${cli}/cc/rewriter.cc ${cli}/cc/launchers.cc ${cli}/cc/dialect.cc
                     ${cli}/cc/core_kinds.cc)
set(source_scan_sources ${token_sources} ${cli}/package/source_scan.cc)
set(suppressions_sources "${PROJECT_SOURCE_DIR}/src/check/report/filters.cc")

foreach(parser rewriter source_scan suppressions)
  if(FOOTHILL_SANITIZE MATCHES "fuzzer")
    add_executable(fuzz_${parser} ${parser}.cc ${${parser}_sources} $<TARGET_OBJECTS:foothill_base>)
    target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
    target_link_libraries(fuzz_${parser} PRIVATE libbacktrace)
  else()
    add_library(fuzz_${parser} OBJECT ${parser}.cc) # so that it is compiled and linted with the rest
  endif()
  target_link_libraries(fuzz_${parser} PRIVATE foothill_cli_headers)
endforeach()
