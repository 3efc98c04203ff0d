#!/usr/bin/env bash
# scripts/fuzz.sh [SECONDS [TARGET]...]
# Fuzzes each parser of tests/fuzz/ under ASan and UBSan, for 120 s unless told, from its seeds.
# It builds in build-fuzz/, and leaves each target's log, corpus and findings in its runs/ folder.

source "$(dirname "$0")/lib/common.sh"
source scripts/lib/build.sh

seconds=${1:-120}
targets=("${@:2}")
((${#targets[@]})) || targets=(size expression constraint toml job dump source npy)
[[ $seconds =~ ^[1-9][0-9]*$ ]] || die "SECONDS is a whole number from 1, not '$seconds'"
for target in "${targets[@]}"; do
  [[ -f tests/fuzz/${target}_fuzz.cpp ]] || die "tests/fuzz/ has no target '$target'"
done

# sow TARGET FOLDER: a line of the typed seeds is one input, with printf's escapes.
sow() {
  local line count=0
  while IFS= read -r line; do
    count=$((count + 1))
    printf '%b' "$line" >"$2/typed-$count"
  done <"tests/fuzz/seeds/$1.txt"
  case $1 in
    job) cp configs/*.toml configs/examples/*.toml "$2" ;;
    dump) cp tests/db/fixtures/*.jsonl "$2" ;;
    source) cp configs/examples/*.cu tests/tuner/source/program.cu "$2" ;;
  esac
}

install_packages clang libclang-rt-dev llvm
VECTUNE_BUILD_DIR=build-fuzz
flags=(-O1 -gline-tables-only '-fsanitize=address,undefined,fuzzer-no-link'
  -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
# The linker can redirect calls of read_file only between units, so each source is one.
CXX=clang++ build fuzzers -DVECTUNE_FUZZ=ON -DVECTUNE_UNITY=OFF -DCMAKE_BUILD_TYPE=Fuzz \
  -DCMAKE_CXX_FLAGS="${flags[*]}"

# In memory, because SQLite waits for the disk at each commit.
TMPDIR=$(mktemp -d -p /dev/shm)
trap 'rm -rf "$TMPDIR"' EXIT
export TMPDIR UBSAN_OPTIONS=print_stacktrace=1

failed=()
for target in "${targets[@]}"; do
  say "Fuzzing $target for $seconds s"
  run=$VECTUNE_BUILD_DIR/runs/$target
  rm -rf "$run/corpus"
  mkdir -p "$run/corpus"
  sow "$target" "$run/corpus"
  if "$VECTUNE_BUILD_DIR/tests/fuzz/fuzz_$target" "$run/corpus" -seed=1 -max_total_time="$seconds" \
    -dict="tests/fuzz/dictionaries/$target.dict" -max_len=4096 -timeout=5 -rss_limit_mb=2048 \
    -malloc_limit_mb=256 -artifact_prefix="$run/" 2>"$run/log"; then
    awk '$2 == "INITED" { seeds = $4 }
         $2 == "DONE" { print substr($1, 2), "inputs,", $4, "edges,", seeds, "from the seeds alone" }
        ' "$run/log"
  else
    tail -n 60 "$run/log" >&2
    failed+=("$target")
  fi
done

((${#failed[@]} == 0)) ||
  die "there are findings in: ${failed[*]}." \
    "To repeat one, pass its file to $VECTUNE_BUILD_DIR/tests/fuzz/fuzz_TARGET."
