# shellcheck shell=bash
# Sourced by the test scripts: sets $build, $source_root and $scratch, and moves into the last.
set -euo pipefail
build=$(realpath "$1")
source_root=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export build source_root OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
cd "$scratch"

skip() { echo "skipped: $*"; exit 77; }
fail() { echo "FAILED: $*"; exit 1; }

[[ -e $build/bin/mpitwin-mpi && -e $build/bin/mpitwin-smpi ]] || skip "needs both MPI and SimGrid"
