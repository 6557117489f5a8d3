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

# The user's settings may point at production, and a proxy would not reach loopback.
forget_user_settings() {
    local name
    for name in "${!FLINTOP_@}" "${!AWS_@}"; do
        [[ $name == FLINTOP_TEST_* ]] || unset "$name"
    done
    export no_proxy=127.0.0.1,localhost NO_PROXY=127.0.0.1,localhost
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
