#!/usr/bin/env bash
# Tunes the local GPU for db/shipped/, in about five minutes on an H100.
# Usage: scripts/record-shipped.sh DUMP [PROGRAM]. VECTUNE_DB, if set, keeps every sample.
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "$0")")")
dump=${1:?name the dump to write, such as db/shipped/h100.jsonl}
vectune=${2:-$root/build/vectune}
export VECTUNE_DB=${VECTUNE_DB:-$(mktemp -d)/results.db}

"$vectune" tune "$root/configs/shipped.toml" --no-shipped
# Cold results lie closest together, so the commonest types get a second and longer search.
"$vectune" tune --dtype f16,bf16,f32 --no-shipped --force --seed 1 --budget 100s
"$vectune" db dump --winners -o "$dump"
