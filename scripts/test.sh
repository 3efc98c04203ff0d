#!/usr/bin/env bash
# Builds everything and runs the tests. Arguments go to CMake.

source "$(dirname "$0")/lib/common.sh"
source scripts/lib/build.sh

build all -DVECTUNE_TESTS=ON "$@"

say "Testing"
ctest --test-dir "$VECTUNE_BUILD_DIR" --parallel "$(nproc)" --output-on-failure --no-tests=error
