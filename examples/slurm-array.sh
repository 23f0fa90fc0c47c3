#!/usr/bin/env bash
#SBATCH --array=0-3
#SBATCH --cpus-per-task=1
#SBATCH --time=25:00:00
# Usage: sbatch slurm-array.sh, in a shared folder that holds target, seeds/ and predictions.csv.
# All tasks record into one campaign, decide on their combined coverage, and stop together.
set -euo pipefail

role=-S
((SLURM_ARRAY_TASK_ID > 0)) || role=-M
# Slurm has chosen the core already, and a job cannot change the node's governor or core_pattern.
export AFL_NO_AFFINITY=1 AFL_SKIP_CPUFREQ=1 AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1
exec vpfuzz run -o campaign --window "${WINDOW:-2h}" -- afl-fuzz "$role" "task$SLURM_ARRAY_TASK_ID" -i seeds -o out -- ./target
