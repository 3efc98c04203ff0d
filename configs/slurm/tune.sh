#!/usr/bin/env bash
#SBATCH --job-name=vectune
#SBATCH --requeue
#SBATCH --open-mode=append
#
# Tunes a job as a Slurm array, with a database for each task. Arguments after FOLDER go to tune.
#
#   sbatch --array=0-7 --gpus=1 --cpus-per-task=8 tune.sh FOLDER JOB.toml
#   vectune db merge FOLDER/*.db
#
# A task that is requeued goes on where it stopped. To submit only some tasks again, set
# VECTUNE_SHARDS to the size of the whole array. VECTUNE names the program, if it is not on the PATH.
set -euo pipefail

folder=${1:?name the folder for the databases, and then the job}
task=${SLURM_ARRAY_TASK_ID:?submit this with sbatch --array=0-N}
if [[ -z ${VECTUNE_SHARDS:-} ]] &&
  ((SLURM_ARRAY_TASK_MIN != 0 || SLURM_ARRAY_TASK_MAX + 1 != SLURM_ARRAY_TASK_COUNT)); then
  echo "error: the array must count from 0 with no gaps, or VECTUNE_SHARDS must be set" >&2
  exit 2
fi

exec "${VECTUNE:-vectune}" tune "${@:2}" --db "$folder/task-$task.db" \
  --shard "$task/${VECTUNE_SHARDS:-$SLURM_ARRAY_TASK_COUNT}"
