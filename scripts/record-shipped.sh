#!/usr/bin/env bash
# Tunes the local GPU for db/shipped/, in about seven minutes on an H100. The results that are
# shipped now serve as hints, and their winners stay unless they are beaten.
# Usage: scripts/record-shipped.sh [--no-search] DUMP [PROGRAM]. --no-search goes on from DUMP, and
# only times the other GPUs' new winners. VECTUNE_DB, if set, keeps every sample. MORE_DTYPES, such
# as bf16,f32, get the states between neighbours and all-rounders, as f16 does.
set -euo pipefail

search=true
if [[ ${1:-} == --no-search ]]; then
  search=false
  shift
fi
root=$(dirname "$(dirname "$(realpath "$0")")")
dump=${1:?name the dump to write, such as db/shipped/h100.jsonl}
vectune=${2:-$root/build/vectune}
export VECTUNE_DB=${VECTUNE_DB:-$(mktemp -d)/results.db}

# Takes the job, the budget of its search or "none", and flags.
tune() {
  local flags=("${@:3}")
  if ! $search; then
    flags+=(--no-search)
  elif [[ $2 != none ]]; then
    flags+=(--budget "$2")
  fi
  "$vectune" tune "$root/configs/$1.toml" "${flags[@]}"
}

tune_all() {
  # gpumode_sum follows sum, so that its verdict has the fastest config and also the fastest that
  # the board allows.
  for job in accumulate swiglu sum_rows sum gpumode_sum atomics; do
    tune "$job" none --cache cold
  done
  # f16 goes first, for longest, and gives hints to the rest. All-rounders take hints from every state.
  tune add 25s --cache cold
  tune shipped 85s
  tune neighbours 45s
  tune add 40s
  if [[ -n ${MORE_DTYPES:-} ]]; then
    tune neighbours 60s --dtype "$MORE_DTYPES"
    tune add 35s --dtype "$MORE_DTYPES"
  fi
}

if $search; then tune_all; else "$vectune" db import "$dump"; fi
# A budget may have ended before every winner was compared.
search=false
tune_all
"$vectune" db dump --winners -o "$dump"
