#!/usr/bin/env bash
# usage: run.sh npu|sim|cpu
set -euo pipefail
cd -- "$(dirname -- "$0")"
# shellcheck source=/dev/null
source "$ASCEND_INSTALL_PATH/bin/setenv.bash"

cmake -B "build/$1" -DRUN_MODE="$1" -DSOC_VERSION=Ascend910B3 -DASCEND_CANN_PACKAGE_PATH="$ASCEND_INSTALL_PATH" \
  -DCMAKE_INSTALL_PREFIX="$PWD/out"
cmake --build "build/$1"
cmake --install "build/$1"
LD_LIBRARY_PATH=$PWD/out/lib:$PWD/out/lib64:$LD_LIBRARY_PATH msprof op --output=profiles out/bin/triple_demo
