# shellcheck shell=bash
# Versions are numbers as in CUDA_VERSION: 12040 is 12.4.

oldest_cuda=12040
newest_cuda=13990
own_toolkit=$PWD/.tools/cuda

dotted() { echo "$(($1 / 1000)).$(($1 % 1000 / 10))"; }

# Reads the first version that follows the pattern on stdin. 0 if there is none.
version_after() {
  if [[ $(cat) =~ $1\ *([0-9]+)\.([0-9]+) ]]; then
    echo $((BASH_REMATCH[1] * 1000 + BASH_REMATCH[2] * 10))
  else
    echo 0
  fi
}

# The newest CUDA that the driver runs. With no driver that vectune could use, any will do.
cuda_limit() {
  local driver
  driver=$({ nvidia-smi 2>/dev/null || true; } | version_after 'CUDA[A-Z ]* Version:')
  if ((driver / 1000 < oldest_cuda / 1000 || driver > newest_cuda)); then
    echo "$newest_cuda"
  else
    echo $((driver < oldest_cuda ? oldest_cuda : driver))
  fi
}

# is_usable_toolkit ROOT LIMIT. A driver runs machine code from any toolkit of its major version.
is_usable_toolkit() {
  local version
  [[ -x $1/bin/nvcc ]] || return 1
  [[ -f $1/include/nvrtc.h || -f $1/targets/$(uname -m)-linux/include/nvrtc.h ]] || return 1
  version=$("$1/bin/nvcc" --version | version_after release)
  ((version >= oldest_cuda && version / 1000 <= $2 / 1000))
}

install_toolkit() {
  local client versions
  versions="cuda-version>=$(dotted "$oldest_cuda"),<$(dotted $(($1 + 10)))"
  for client in micromamba mamba conda; do
    has "$client" || continue
    say "Installing a CUDA toolkit ($versions) from conda-forge into $own_toolkit"
    rm -rf "$own_toolkit"
    # cuda-nvcc-impl is nvcc without conda's own g++.
    "$client" create --yes --quiet --prefix "$own_toolkit" --override-channels -c conda-forge \
      "$versions" cuda-nvcc-impl cuda-nvrtc-dev cuda-cudart-dev && return
    rm -rf "$own_toolkit"
    die "$client could not install the CUDA toolkit. Install one yourself and name it in CUDA_HOME."
  done
  die "found no CUDA toolkit (nvcc and NVRTC) from $(dotted "$oldest_cuda") to $(($1 / 1000)).x." \
    "Install NVIDIA's and name it in CUDA_HOME, or install micromamba, mamba or conda," \
    "and run this again to get one from conda-forge."
}

# Exports CUDA_HOME as a toolkit that the driver can run, and installs one if there is none.
provide_toolkit() {
  local limit root nvcc
  limit=$(cuda_limit)
  nvcc=$(realpath -qe "$(command -v nvcc)" || true)
  for root in "${CUDA_HOME:-}" "${CUDA_PATH:-}" "${CONDA_PREFIX:-}" "${nvcc%/bin/nvcc}" \
    /usr/local/cuda "$own_toolkit"; do
    if [[ -n $root ]] && is_usable_toolkit "$root" "$limit"; then
      export CUDA_HOME=$root
      return
    fi
  done
  install_toolkit "$limit"
  export CUDA_HOME=$own_toolkit
}
