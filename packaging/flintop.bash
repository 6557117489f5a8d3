# shellcheck shell=bash
# bash completion for flintop(1)

_flintop_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$current")
}

# Prints the first column of a listing, read with the options typed so far. It only reads, and gives up soon.
_flintop_names() {
    timeout 5 "${COMP_WORDS[0]/#\~/$HOME}" "${connection[@]}" --read-only -o cluster.retries=0 "$1" \
        </dev/null 2>/dev/null | sed -n '2,$s/^\([[:alnum:]_.%-]\{1,\}\)\( .*\)\{0,1\}$/\1/p'
}

_flintop_profiles() {
    sed -n 's/^\s*\[profile \(.*\)\].*/\1/p' "$config" 2>/dev/null
}

# Names all begin alike, so if none begins with the word, those that hold it are offered.
_flintop_indices() {
    local names
    names=$(_flintop_names list)
    _flintop_offer "$names"
    ((${#COMPREPLY[@]})) || mapfile -t COMPREPLY < <(grep -F -- "$current" <<<"$names")
}

_flintop_themes() {
    local program file
    program=$(realpath "$(command -v "${COMP_WORDS[0]/#\~/$HOME}")")
    for file in {"${program%/*}"{,/../share/flintop},"$config_folder"}/themes/*.theme; do
        [[ ! -f $file ]] || basename "$file" .theme
    done
}

_flintop_value() {
    case $1:${value_of[$1]} in
    --profile:*) _flintop_offer "$(_flintop_profiles)" ;;
    --profiles:*) _flintop_offer "$(_flintop_profiles | while read -r name; do echo "${current%"${current##*,}"}$name"; done)" ;;
    --theme:*) _flintop_offer "$(_flintop_themes)" ;;
    --plugin:*) _flintop_offer "$(_flintop_names plugins)" ;;
    *:FILE) compopt -o default 2>/dev/null ;;
    *:DIR) compopt -o dirnames 2>/dev/null ;;
    *:SECTION*)
        compopt -o nospace 2>/dev/null
        _flintop_offer "$settings"
        ;;
    esac
}

_flintop() {
    local -A flags_of operands_of value_of
    local settings=
    # @COMPLETION@

    local config_folder=${XDG_CONFIG_HOME:-$HOME/.config}/flintop
    local config=${FLINTOP_CONFIG:-$config_folder/config.ini}
    local words word current='' command=none flag='' connection=()
    # COMP_WORDS would split a URL at its colons.
    read -ra words <<<"${COMP_LINE:0:COMP_POINT}"
    if [[ ${COMP_LINE:COMP_POINT-1:1} != ' ' ]]; then
        current=${words[-1]}
        unset 'words[-1]'
    fi
    for word in "${words[@]:1}"; do
        if [[ $word == --*=* && -z $flag ]]; then
            flag=${word%%=*} word=${word#*=}
        fi
        if [[ -n $flag ]]; then
            word=${word#[\"\']} word=${word%[\"\']} word=${word/#\~/$HOME}
            case $flag in
            --url | --profile | --config | --datasource | --plugin-dir | --option | -o)
                connection+=("$flag" "$word")
                ;;
            esac
            [[ $flag != --config ]] || config=$word
            flag=
        elif [[ -n ${value_of[$word]:-} ]]; then
            flag=$word
        elif [[ $command == none && $word != -* ]]; then
            command=$word
        fi
    done
    if [[ -z $flag && $current == --*=* ]]; then
        flag=${current%%=*} current=${current#*=}
    fi

    COMPREPLY=()
    if [[ -n $flag ]]; then
        _flintop_value "$flag"
    elif [[ $current == -* ]]; then
        _flintop_offer "${flags_of[$command]:-}"
    elif [[ $command == none || $command == help ]]; then
        _flintop_offer "${!operands_of[*]}"
    elif [[ ${operands_of[$command]:-} =~ INDEX|GLOB ]]; then
        _flintop_indices
    fi
}

complete -F _flintop flintop
