#!/usr/bin/env bash
# The slow checks of installing. Each ends in tuning against the stand-in driver, so none needs a
# GPU. Arguments choose among the checks, and the default is all:
#
#   deb      the .deb's dependencies, and installing and purging it under a root of its own
#   tarball  the tarball, unpacked and then moved
#   nvrtc    NVRTC 12.4 from conda-forge
#   conda    a clone of HEAD, built without root in environment.yml, installed and then removed
#   wheel    HEAD by its git URL, installed with pip's NVRTC, then tests/python/ with a CPU torch
#
# The last two take a whole build each. CMAKE_OPTIONS adds to conda's configuration.

source "$(dirname "$0")/lib/common.sh"
source scripts/lib/build.sh

checks=("$@")
((${#checks[@]})) || checks=(deb tarball nvrtc conda wheel)
for check in "${checks[@]}"; do
  case $check in
    deb | tarball) ;;
    nvrtc | conda | wheel) has micromamba || die "the check '$check' needs micromamba" ;;
    *) die "there is no check '$check': choose among deb, tarball, nvrtc, conda and wheel" ;;
  esac
done

build all -DVECTUNE_TESTS=ON
build_folder=$(realpath "$VECTUNE_BUILD_DIR")
work=$(mktemp -d)
chmod 755 "$work"
trap 'if (($?)); then say "The files of the failed check are in $work"; else rm -rf "$work"; fi' EXIT

# expect PATTERN FILE
expect() { grep -qE -- "$1" "$2" || die "$2 lacks '$1'"; }

# main_job PREFIX [DRIVER_VERSION [VARIABLE=VALUE]...]: tunes, queries and exports in a new home,
# with nothing of the caller's environment. It leaves the database's dump in $work/dump.jsonl.
main_job() (
  local prefix=$1 driver=${2:-$newest_cuda} variables=("${@:3}")
  local examples=${EXAMPLES:-$prefix/share/vectune/configs/examples}
  cd "$(mktemp -d -p "$work")"
  vectune() {
    env -i HOME="$PWD" LD_LIBRARY_PATH="$build_folder/tests/standin" "${variables[@]}" \
      STANDIN_SCRIPT="{\"gpus\": [{\"name\": \"Acme Z1\"}], \"cuda_version\": $driver}" \
      "$prefix/bin/vectune" "$@"
  }
  round_trip() {
    vectune tune "$@" --sizes 4096 --budget 10s >tune.txt
    vectune query 4096 "$@" >query.txt
    expect "on Acme Z1" query.txt
    vectune export "$@" --strict >export.cuh
    expect __global__ export.cuh
  }
  round_trip --op add
  round_trip --expr 'out = silu(g) * u' --dtype bf16
  round_trip --op sum --dtype f32
  round_trip "$examples/saxpy.toml"
  vectune db dump -o "$work/dump.jsonl"
  if grep -q '"compile_error"' "$work/dump.jsonl"; then die "some configs did not compile"; fi
)

pack() { cpack --config "$build_folder/CPackConfig.cmake" -G "$1" -B "$work/packages"; }

check_deb() {
  local root=$work/root library owner debs
  install_packages dpkg-dev file
  pack DEB
  debs=("$work"/packages/*.deb)
  apt-get --simulate install "${debs[0]}" >/dev/null

  # The empty root has none of the dependencies, which apt has just found on the system.
  local dpkg=(dpkg --root="$root" --log=/dev/null "--force-not-root,depends,bad-path")
  mkdir -p "$root"/var/lib/dpkg/{info,updates}
  "${dpkg[@]}" --install "${debs[0]}" 2>"$work/dpkg.txt"
  dpkg-deb --field "${debs[0]}" Depends | tee "$work/depends.txt"
  objdump -p "$root/usr/bin/vectune" | awk '$1 == "NEEDED" { print $2 }' >"$work/needed.txt"
  expect libc.so "$work/needed.txt"
  while read -r library; do
    owner=$(dpkg-query --search "*/$(uname -m)-linux-gnu/$library" | cut -d: -f1)
    grep -qF "$owner (" "$work/depends.txt" || die "the .deb does not depend on $owner"
  done <"$work/needed.txt"

  main_job "$root/usr" "$newest_cuda" CUDA_HOME="$CUDA_HOME"
  "${dpkg[@]}" --purge vectune
  [[ ! -e $root/usr ]] || die "purging left files in $root/usr"
}

check_tarball() {
  pack TGZ
  mkdir "$work/unpacked"
  tar -xf "$work"/packages/*.tar.gz -C "$work/unpacked"
  mv "$work"/unpacked/vectune-* "$work/moved tarball"
  main_job "$work/moved tarball" "$newest_cuda" CUDA_HOME="$CUDA_HOME"
}

check_nvrtc() {
  local driver
  micromamba create --yes --quiet --prefix "$work/cuda-12.4" --override-channels -c conda-forge \
    cuda-version=12.4 cuda-nvrtc cuda-cudart-dev
  cmake --install "$build_folder" --prefix "$work/prefix" >/dev/null
  # Under the newer driver, CUDA_HOME has to win over any NVRTC 13 on the loader's path.
  for driver in "$oldest_cuda" "$newest_cuda"; do
    main_job "$work/prefix" "$driver" CUDA_HOME="$work/cuda-12.4"
    expect 'NVRTC 12\.4' "$work/dump.jsonl"
  done
}

check_conda() {
  local home=$work/home user=() options
  local prefix=$home/env checkout=$home/checkout
  read -ra options <<<"${CMAKE_OPTIONS:-}"
  git clone --quiet "file://$PWD" "$checkout"
  if ((EUID == 0)); then
    chown -R nobody: "$home"
    user=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
  fi
  user+=(env -C "$checkout" -u CUDA_HOME -u CUDA_PATH -u XDG_CACHE_HOME
    -u CMAKE_CXX_COMPILER_LAUNCHER HOME="$home" MAMBA_ROOT_PREFIX="$home/mamba")
  inside() { "${user[@]}" micromamba run --prefix "$prefix" "$@"; }

  "${user[@]}" micromamba create --yes --quiet --prefix "$prefix" --file environment.yml
  inside cmake -B build -G Ninja -DVECTUNE_TESTS=OFF "${options[@]}"
  if grep -E '^(CMAKE_CXX_COMPILER|\w+_DIR|\w+_LIBRARY):\w*PATH=' "$checkout/build/CMakeCache.txt" |
    grep -vF "=$prefix/"; then
    die "the build found these outside its environment"
  fi
  inside cmake --build build --parallel "$(nproc)"
  inside cmake --install build --prefix "$prefix" >/dev/null
  rm -rf "$checkout"
  # This driver rules out a system's NVRTC 13.
  main_job "$prefix" "$oldest_cuda"
}

check_wheel() {
  local bare=$work/bare with_torch=$work/torch wheels
  git clone --quiet "file://$PWD" "$work/checkout"
  python3 -m venv "$bare"
  "$bare/bin/pip" wheel --quiet --wheel-dir "$work/wheels" "git+file://$work/checkout"
  rm -rf "$work/checkout"
  wheels=("$work"/wheels/vectune-*-py3-none-linux_*.whl)
  "$bare/bin/pip" install --quiet "${wheels[0]}[nvrtc]"
  "$bare/bin/python" -c 'import vectune; print(vectune.export(gpu="h100"))' >"$work/add.cuh"
  expect __global__ "$work/add.cuh"
  # This driver rules out a system's NVRTC 13.
  EXAMPLES=$PWD/configs/examples main_job "$bare" "$oldest_cuda"
  expect 'NVRTC 12\.' "$work/dump.jsonl"

  micromamba create --yes --quiet --prefix "$with_torch" --override-channels -c conda-forge \
    python=3.12 pip pytorch-cpu numpy pytest
  "$with_torch/bin/pip" install --quiet "${wheels[0]}" transformers
  TEST_STANDIN=$build_folder/tests/standin TEST_NVCC=$CUDA_HOME/bin/nvcc CONDA_PREFIX=$with_torch \
    "$with_torch/bin/python" -B -m pytest -q -p no:cacheprovider tests/python
}

for check in "${checks[@]}"; do
  say "Checking $check"
  "check_$check"
done
say "Passed: ${checks[*]}"
