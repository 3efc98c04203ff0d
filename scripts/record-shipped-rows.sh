#!/usr/bin/env bash
# Tunes the named ops on rows for db/shipped/. They have a dump of their own, since their kernels
# change apart from the others.
# Usage: scripts/record-shipped-rows.sh DUMP [PROGRAM]. VECTUNE_DB, if set, keeps every sample.
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "$0")")")
dump=${1:?name the dump to write, such as db/shipped/h100_rows.jsonl}
vectune=${2:-$root/build/vectune}
export VECTUNE_DB=${VECTUNE_DB:-$(mktemp -d)/results.db}

# Takes the job and its ops.
tune() {
  for op in "${@:2}"; do "$vectune" tune "$root/configs/rows/$1.toml" --op "$op"; done
}

tune norms rmsnorm add_rmsnorm rmsnorm_fp8 layernorm
tune softmax softmax
tune activations silu_mul silu_mul_fp8 bias_gelu
"$vectune" db dump --winners -o "$dump"
