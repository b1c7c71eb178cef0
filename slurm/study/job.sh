# shellcheck shell=bash
# What a study's jobs do. Each job is a short script in DIR/jobs that calls these functions.

# shellcheck source=../common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh" || exit

# describe_machine FILE: how many cores the ranks really have, and what they run on.
describe_machine() {
    {
        echo "cores=$(launch "$scripts/study/list-cores" | sort -u | wc -l)"
        echo "processor=$(LC_ALL=C lscpu | sed -n 's/^Model name: *//p' | head -n 1)"
        echo "memory per node=$(awk '/^MemTotal/ { printf "%.0f GiB", $2 / 2^20 }' /proc/meminfo)"
        echo "system=$(uname -srm)"
        echo "launcher=${MPIMR_LAUNCHER%% *}: $("${MPIMR_LAUNCHER%% *}" --version | sed -n 1p)"
    } >"$1.part"
    mv "$1.part" "$1"
}

# generate FILE ARGUMENT...
generate() {
    [[ -e $1 ]] || launch "$MPIMR" gen --quiet -o "$@"
}

# measure RUN ARGUMENT...: leaves RUN.json and then RUN.done, with the start and end of the whole
# launch in nanoseconds and a digest of the result.
measure() {
    local run=$1 start end digest
    rm -f "$run.tsv" "$run.json"
    start=$(date +%s%N)
    launch "$MPIMR" "$2" --quiet -o "$run.tsv" --stats-json "$run.json" "${@:3}"
    end=$(date +%s%N)
    digest=$(sha256sum <"$run.tsv")
    rm "$run.tsv"
    echo "$start $end ${digest%% *}" >"$run.part"
    mv "$run.part" "$run.done"
}
