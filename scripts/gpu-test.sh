#!/usr/bin/env bash
# Runs the tests that need a GPU, nvcc, compute-sanitizer, pytest and CuPy.
# Usage: scripts/gpu-test.sh [PROGRAM [PYTEST ARGUMENT...]]. With no GPU it exits 77: skipped.
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "$0")")")
VECTUNE=$(realpath "${1:-$root/build/vectune}")
export VECTUNE

status=0
"$VECTUNE" devices || status=$?
if [ "$status" -eq 4 ]; then
  echo "skipped: these tests need a GPU"
  exit 77
fi
exec python3 -m pytest -q -p no:cacheprovider "$root/tests/gpu" "${@:2}"
