# shellcheck shell=bash

source scripts/lib/packages.sh
source scripts/lib/cuda.sh

# build TARGET [CMAKE_OPTION]...: installs what is missing, configures and builds.
build() {
  local target=$1 cache=$VECTUNE_BUILD_DIR/CMakeCache.txt
  shift

  install_packages g++ cmake ninja-build libcli11-dev libfmt-dev libsqlite3-dev libsqlitecpp-dev \
    libtomlplusplus-dev nlohmann-json3-dev libxxhash-dev zlib1g-dev libgtest-dev libgmock-dev \
    librapidcheck-dev python3-pytest
  provide_toolkit

  # CMake would keep the paths that it found in another toolkit.
  grep -qsxF "CUDA_ROOT:PATH=$CUDA_HOME" "$cache" || rm -f "$cache"
  # As variables, these two apply only to a new build folder, and never contradict an existing one.
  export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
  if has ccache; then export CMAKE_CXX_COMPILER_LAUNCHER=ccache; fi

  say "Building in $VECTUNE_BUILD_DIR/ with the CUDA toolkit in $CUDA_HOME"
  cmake -S . -B "$VECTUNE_BUILD_DIR" --log-level=WARNING -DCUDA_ROOT:PATH="$CUDA_HOME" "$@"
  cmake --build "$VECTUNE_BUILD_DIR" --target "$target" --parallel "$(nproc)"
}
