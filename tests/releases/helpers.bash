# shellcheck shell=bash
# What the commands in the transcripts share. Every recorded release uses these, so add and do not change.
set -o pipefail

flintop() { "$PROGRAM" "$@"; }
sql() { flintop sql --yes "$@"; }
index() { echo "flint_${DS}_default_$1_index"; }
os() { curl -fsS -H 'Content-Type: application/json' "$FLINTOP_URL/$1" "${@:2}"; }

# await COMMAND...: tries it again and again, for up to a minute.
await() {
    until "$@"; do
        ((SECONDS < 60)) || return 1
        sleep 0.1
    done
}

# rows INDEX: every document, without its id, on one line.
rows() {
    os "$(index "$1")/_refresh" -o /dev/null -X POST &&
        os "$(index "$1")/_search?size=100&filter_path=hits.hits._source" |
        sed 's/^{"hits":{"hits":\[//; s/\]}}$//; s/,\?{"_source":/\n/g' | sed '/^$/d; s/}$//' | LC_ALL=C sort | paste -sd ' '
}

has_rows() { [[ $(os "$(index "$1")/_count?filter_path=count") == "{\"count\":$2}" ]]; }

# writes INDEX: how many documents it has been sent, whether new or not.
writes() { os "$(index "$1")/_stats/indexing?filter_path=_all.primaries.indexing.index_total" | tr -dc 0-9; }

# counting INDEX COMMAND...: runs the command, and says how many documents that wrote.
counting() {
    local before
    before=$(writes "$1") && "${@:2}" >&2 && echo "$1: $(($(writes "$1") - before)) written"
}

entry_path() { echo ".query_execution_request_$DS/$1/$(index "$2" | tr -d '\n' | base64 -w0 | sed 's,/,%2F,g')"; }
entry() { os "$(entry_path _source "$1")?_source=$2" && echo; }
entry_has() { entry "$1" '*' | grep -q "$2"; }
patch_entry() { os "$(entry_path _update "$1")?refresh=true" -o /dev/null -d "{\"doc\": $2}"; }

# The id of the plan that the audit log last names with these words.
plan_of() { grep "$1" state/flintop/audit.log | tail -n 1 | sed 's/.*"run":"\([^"]*\)".*/\1/'; }

# Kills this sandbox's plans and jobs, by the process ids in their folders.
power_cut() {
    local file pid
    for file in state/flintop/{runs,jobs}/*/pid; do
        pid=$(<"$file")
        if grep -qsxz "HOME=$HOME" "/proc/$pid/environ"; then
            kill -KILL "$pid"
            await test ! -e "/proc/$pid/fd/0" || return
        fi
    done
}

# plugin NAME ROLE FOLDER: builds the probe against the header of ABI 1.0.
plugin() {
    mkdir -p "$3" && cc -shared -fPIC -I"$SOURCE/abi/1.0" -DNAME="\"$1\"" -DROLE="$2" \
        "$SOURCE/abi/1.0/probe.c" -o "$3/$1.so"
}

# with_flint ARGUMENT...: flintop, with Flint's stand-in behind the exec plugin.
with_flint() {
    mkdir -p spark && flintop -o cluster.spark_plugin=exec -o spark.poll_interval=50ms -o spark.beat_interval=400ms \
        -o "plugin.exec.command='$TOOLS/flint_standin' '$HOME/spark' {datasource}" "$@"
}

# The options that a command's help lists, one to a line.
flags_of() {
    flintop "$@" --help | grep -oE '^ +(-[a-zA-Z], )?--?[a-zA-Z][a-z-]*' | tr -s ' ,' '\n' | sed '/^$/d' | LC_ALL=C sort -u
}

# The metrics' samples, without any label but the index.
samples() { sed -E '/^#/d; s/\{(.*,)?index="([^"]*)".*\}/ \2/; s/\{.*\}//'; }

# What the probe is given when the config file is on standard input.
settings() {
    cat >odd.ini && rm -f shown &&
        flintop --config odd.ini --datasource "$DS" -o plugin.probe.report=shown -o plugin.probe.show_settings=yes "$@" \
            refresh -n "$(index probed_i)" >&2 && sed -E '/^setting (report|show_settings)=/d; s/^setting //' shown
}

# saved_as WAY: standard input as an editor or a browser may leave it. test_releases.c lists the ways too.
saved_as() {
    case $1 in
    utf-8-bom) printf '\xef\xbb\xbf' && cat ;;
    utf-16le | utf-16be) saved_as crlf | saved_as utf-8-bom | iconv -f utf-8 -t "$1" ;;
    crlf) sed 's/$/\r/' ;;
    cr) tr '\n' '\r' ;;
    no-last-newline) head -c -1 ;;
    no-break-spaces) LC_ALL=C sed 's/ /\xc2\xa0/g' ;;
    indented) sed 's/^/\t  /; s/$/ \t/' ;;
    latin-1-comments) LC_ALL=C sed '1i# caf\xe9' | LC_ALL=C sed '/^\[/s/$/ ; na\xefve/; /^format/s/$/ # d\xe9j\xe0/' ;;
    colons) sed -E 's/^([a-z_.]+) =/\1:/' ;;
    *) return 1 ;;
    esac
}

# Each metric's type, and each of its labels, one to a line.
metric_names() {
    flintop metrics | awk '/^# TYPE/ { print $3, $4 } /^[a-z].*{/ {
        n = split($0, parts, /[{,]/); for (i = 2; i <= n; i++) { sub(/=.*/, "", parts[i]); print parts[1], "label", parts[i] } }'
}
