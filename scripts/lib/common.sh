# shellcheck shell=bash
# Sourced first by the scripts that build or lint. It leaves the shell in the root of the checkout.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit

export VECTUNE_BUILD_DIR=${VECTUNE_BUILD_DIR:-build}

say() { printf '\n== %s\n' "$*" >&2; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }
