#!/usr/bin/env bash
# Runs the slow tests of tests/stress/ on the build that scripts/test.sh leaves. They start a Slurm
# of their own on this host, and so need root. Arguments go to pytest.

source "$(dirname "$0")/lib/common.sh"
source scripts/lib/packages.sh
source scripts/lib/cuda.sh

install_packages python3-pytest python3-jsonschema python3-venv slurmctld slurmd slurm-client time
schemas=.tools/kernel-tuner
if [[ ! -d $schemas/kernel_tuner ]]; then
  python3 -m venv .tools/stress
  .tools/stress/bin/pip install --quiet --no-deps --target "$schemas" kernel-tuner==1.5.0
fi

provide_toolkit
build=$(realpath "$VECTUNE_BUILD_DIR")
export TEST_BINARY=$build/vectune TEST_STANDIN=$build/tests/standin TEST_NVCC=$CUDA_HOME/bin/nvcc
export TEST_COMPILE_CACHE=$build/tests/cli/compile-cache TEST_KERNEL_TUNER=$PWD/$schemas/kernel_tuner
export PYTHONPATH=$PWD/tests/cli PYTHONDONTWRITEBYTECODE=1
exec /usr/bin/python3 -m pytest -q -s -p no:cacheprovider tests/stress "$@"
