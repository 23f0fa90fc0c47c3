#!/usr/bin/env bash
#SBATCH --array=0-3
#SBATCH --cpus-per-task=1
#SBATCH --time=25:00:00
# Usage: sbatch slurm-fleet.sh, in a shared folder that holds fuzzers/.
# The tasks of one array share one fleet and one budget, whenever each of them starts.
set -euo pipefail

exec vpfuzz fleet fuzzers/ -o fleet --budget "${BUDGET:-96h}" -j "$SLURM_CPUS_PER_TASK"
