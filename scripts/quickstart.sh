#!/usr/bin/env bash
# Builds build/vectune, then tunes, queries and exports vector add. Arguments go to CMake.

source "$(dirname "$0")/lib/common.sh"
source scripts/lib/build.sh

no_usable_gpu=4
header=$VECTUNE_BUILD_DIR/add.cuh

vectune() {
  say "$VECTUNE_BUILD_DIR/vectune $*"
  "$VECTUNE_BUILD_DIR/vectune" "$@"
}

build vectune "$@"

status=0
vectune devices || status=$?
if ((status == 0)); then
  vectune tune
  vectune query 1e7
  vectune export -o "$header"
elif ((status == no_usable_gpu)); then
  say "There is no usable GPU to tune on, so these answers come from the shipped results."
  vectune query 1e7
  vectune export --gpu h100 -o "$header"
else
  exit "$status"
fi
say "Done. The tuned kernel is in $header"
