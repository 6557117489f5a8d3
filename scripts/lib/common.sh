# shellcheck shell=bash
# What the scripts share. Sourcing it sets $root to the top of the source tree.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

say() {
    printf '%s\n' "$*" >&2
}

die() {
    say "${0##*/}: $*"
    exit 1
}

# Prints the comment that opens the calling script.
usage() {
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0" >&2
    exit 2
}

have() {
    command -v "$1" >/dev/null
}

now_ms() {
    echo $((${EPOCHREALTIME/[.,]/} / 1000))
}

# The user's settings may point at production, and a proxy would not reach loopback. Nor may anything reach
# AWS or a metadata service: nobody can listen on port 0.
forget_user_settings() {
    local name
    for name in "${!FLINTOP_@}" "${!AWS_@}"; do
        [[ $name == FLINTOP_TEST_* ]] || unset "$name"
    done
    unset OPENSEARCH_DATA
    export no_proxy=127.0.0.1,localhost NO_PROXY=127.0.0.1,localhost
    export AWS_EC2_METADATA_DISABLED=true AWS_ENDPOINT_URL=http://127.0.0.1:0
    export AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null
}

# Fetches moto and MinIO if any of the given programs has tests/support/aws.c in it. Without one of them, only
# the tests that start it fail.
provide_aws_rigs() {
    grep -qF FLINTOP_TEST_MOTO "$@" || return 0
    FLINTOP_TEST_MOTO=$("$root/scripts/aws-rigs-fetch" moto) && export FLINTOP_TEST_MOTO
    FLINTOP_TEST_MINIO=$("$root/scripts/aws-rigs-fetch" minio) && export FLINTOP_TEST_MINIO
    return 0
}

# Fetches DuckDB's library. Without it, only what reads Parquet fails.
provide_duckdb() {
    DUCKDB_LIBRARY=$("$root/scripts/duckdb-fetch") && export DUCKDB_LIBRARY
    return 0
}

# Points the XDG folders into the folder $1.
use_private_folders() {
    export XDG_CONFIG_HOME=$1/config XDG_CONFIG_DIRS=$1/config XDG_STATE_HOME=$1/state
    export XDG_DATA_HOME=$1/data XDG_DATA_DIRS=$1/data
    mkdir -p "$XDG_CONFIG_HOME" "$XDG_STATE_HOME" "$XDG_DATA_HOME"
}

# Makes a temporary folder that a node started by root, which runs as another user, can pass through.
make_scratch() {
    local folder
    folder=$(mktemp -d "${TMPDIR:-/tmp}/flintop-$1.XXXXXX") || exit
    chmod 711 "$folder"
    printf '%s\n' "$folder"
}

# Turns the signals that end a script into an exit, so that its EXIT trap runs.
exit_on_signals() {
    trap 'exit 129' HUP
    trap 'exit 130' INT
    trap 'exit 143' TERM
}

# OpenSearch refuses to run as root, and the user that runs it instead cannot enter root's home.
download_cache() {
    if ((EUID == 0)); then
        echo "${OPENSEARCH_CACHE:-/var/cache/flintop}"
    else
        echo "${OPENSEARCH_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/flintop}"
    fi
}

# download_once FOLDER COMMAND...: has the command fill the folder, unless it did so before. The file `complete`
# is written last: without it, what is there is an interrupted download.
download_once() {
    umask 022
    mkdir -p "${1%/*}"
    exec 9>"$1.lock"
    flock 9
    [[ ! -e $1/complete ]] || return 0
    rm -rf "$1"
    "${@:2}"
    touch "$1/complete"
}

find_conda() {
    command -v micromamba || command -v mamba || command -v conda
}

start_node() {
    "$root/scripts/opensearch-node" start "$1"
}

remove_node() {
    "$root/scripts/opensearch-node" kill "$1"
    rm -rf "$1"
}

# Ends the plans and jobs whose state is kept somewhere under $1. Each keeps its lock file open and leads a
# process group, so a pid that has passed to another process is left alone.
end_flintop_processes() {
    local kind file pid descriptor
    for kind in runs jobs; do
        while IFS= read -r -d '' file; do
            pid=$(<"$file")
            for descriptor in "/proc/$pid"/fd/*; do
                if [[ $descriptor -ef ${file%pid}lock ]]; then
                    kill -s KILL -- "-$pid" 2>/dev/null || true
                fi
            done
        done < <(find "$1" -path "*/flintop/$kind/*/pid" -print0 2>/dev/null)
    done
}
