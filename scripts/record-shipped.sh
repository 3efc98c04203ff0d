#!/usr/bin/env bash
# Tunes the local GPU for db/shipped/, in about five minutes on an H100. The results that are
# shipped now serve as hints, and their winners stay unless they are beaten.
# Usage: scripts/record-shipped.sh [--no-search] DUMP [PROGRAM]. --no-search goes on from DUMP, and
# only times the other GPUs' new winners. VECTUNE_DB, if set, keeps every sample.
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

# shipped.toml covers the other jobs for add. gpumode_sum.toml follows sum.toml, so that its verdict
# has the fastest config and also the fastest that the board allows.
tune_all() {
  for job in accumulate swiglu sum_rows sum gpumode_sum atomics shipped; do
    "$vectune" tune "$root/configs/$job.toml" "$@"
  done
}

if $search; then tune_all; else "$vectune" db import "$dump"; fi
# A budget may have ended before every winner was compared.
tune_all --no-search
"$vectune" db dump --winners -o "$dump"
