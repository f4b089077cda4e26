# Completion of ecsctl in bash. ecsctl itself works out what fits.
# shellcheck shell=bash

_ecsctl() {
    local program kind stem word ending
    program=$(type -P -- "${1/#\~\//$HOME/}") || program=ecsctl
    COMPREPLY=()
    {
        read -r kind
        IFS= read -r stem
        # Readline replaces $2, of which the stem is the end.
        while IFS=$'\t' read -r word ending _ && [[ $2 == *"$stem" ]]; do
            COMPREPLY+=("${2%"$stem"}$word")
            [[ $ending == closed ]] || compopt -o nospace
        done
    } < <("$program" __complete "${COMP_LINE:0:COMP_POINT}" "${COMP_LINE:COMP_POINT}" 2>/dev/null)
    case $kind in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    esac
}

complete -F _ecsctl ecsctl
