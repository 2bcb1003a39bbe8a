#!/bin/sh
# Runs every fuzz target in FOLDER, JOBS at a time. Logs and findings go beside the targets.
# usage: run.sh FOLDER SECONDS JOBS
set -eu

if [ "$1" = --one ]; then
    status=0
    length=2000
    # A tree with overflow pages needs several pages of 512 bytes.
    case $3 in *fuzz_pages) length=5000 ;; esac
    G_SLICE=always-malloc "$3" "$3.corpus" -max_total_time="$2" -timeout=25 -max_len="$length" \
        -artifact_prefix="$3." >"$3.log" 2>&1 || status=$?
    echo "$3: $(tail -n 1 "$3.log")"
    exit $status
fi
/usr/bin/python3 -B "$(dirname "$0")/seeds.py" "$1"
find "$1" -maxdepth 1 -type f -perm -u+x | sort | xargs -P "$3" -n 1 "$0" --one "$2"
