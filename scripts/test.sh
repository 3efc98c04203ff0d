#!/usr/bin/env bash
# Builds everything and runs the tests. Arguments go to CMake.

source "$(dirname "$0")/lib/common.sh"
source scripts/lib/build.sh

build all -DVECTUNE_TESTS=ON "$@"
# For the report's page. Ubuntu has it only as a snap, and without it those tests are skipped.
if grep -qsx ID=debian /etc/os-release; then install_packages chromium; fi

say "Testing"
ctest --test-dir "$VECTUNE_BUILD_DIR" --parallel "$(nproc)" --output-on-failure --no-tests=error
