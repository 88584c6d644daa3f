#!/usr/bin/env bash
# Makes a project from the JSON, gives it the kernel, installs its package, and calls that from a program.
set -euo pipefail
cd -- "$(dirname -- "$0")"

rm -rf build
msopgen gen -i negate_custom.json -c ai_core-Ascend910B3 -lan cpp -out build/project
cp -r op_kernel build/project
build/project/build.sh
bash build/project/build_out/custom_opp_*.run

cmake -S runner -B build/runner
cmake --build build/runner
build/runner/runner
