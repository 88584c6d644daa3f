#!/usr/bin/env bash
# Builds the operator package in build_out/, with the toolkit that ASCEND_HOME_PATH names.
# CMakePresets.json has the chips and the vendor's name.
set -euo pipefail
cd -- "$(dirname -- "$0")"

export ASCEND_HOME_PATH=${ASCEND_HOME_PATH:-${ASCEND_INSTALL_PATH:-}}
if [[ -z $ASCEND_HOME_PATH ]]; then
  echo "build.sh: ASCEND_HOME_PATH is not set; source the toolkit's set_env.sh first" >&2
  exit 1
fi

# A cache would remember the toolkit of an earlier build.
rm -f build_out/CMakeCache.txt
cmake --preset default
cmake --build build_out --parallel "$(nproc)" --target binary
if grep -Eiq '^ASCEND_PACK_SHARED_LIBRARY:[A-Z]+=(true|on|yes|1)$' build_out/CMakeCache.txt; then
  cmake --build build_out --target install
  echo "The headers and libraries are in $PWD/build_out/op_api."
else
  cmake --build build_out --target package
  echo "To install the package, run" "$PWD"/build_out/custom_opp_*.run
fi
