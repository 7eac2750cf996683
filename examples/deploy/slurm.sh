#!/bin/bash
# Usage: sbatch slurm.sh train.py ARGUMENT...
# Each node also runs rtl-metrics.service. From any host that sees the folder below:
#     rtl ctl rtl-JOB_ID status
#     rtl ctl rtl-JOB_ID capture --steps 3
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=8
set -euo pipefail

folder=$PWD/rtl-$SLURM_JOB_ID
leader=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | sed -n 1p)

srun --kill-on-bad-exit \
    rtl trace --metrics-only --shared-dir "$folder" -o "$folder/dumps/trace.db" \
    --label "user=$USER" --dump-on step:3x,idle:60s --hang-timeout 300 --on-hang kill -- \
    torchrun --nnodes "$SLURM_NNODES" --nproc-per-node 8 \
    --rdzv-backend c10d --rdzv-endpoint "$leader:29500" --rdzv-id "$SLURM_JOB_ID" "$@"
