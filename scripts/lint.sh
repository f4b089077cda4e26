# Part of `dev`: the format checks and linters. Each function takes --fix, and runs in the root.
# shellcheck shell=bash

: "${root:?}" "${llvm:?}"

project_files() {
    git ls-files --cached --others --exclude-standard "$@"
}

# Those that are named as one, and those that start as one.
lint_shell() {
    {
        project_files '*.sh' '*.bash'
        git grep --untracked -I -n -E '^#!.*[/ ](ba|da)?sh\b' | sed -n 's/:1:#!.*//p'
    } | sort -u | xargs -d '\n' shellcheck --external-sources
}

lint_python() {
    [[ ${1:-} != --fix ]] || ruff format -q
    ruff format --check -q
    ruff check -q
    /usr/bin/python3 -m mypy --no-error-summary --cache-dir build/mypy \
        --config-file client/python/pyproject.toml client/python/ecsd
}

lint_javascript() {
    [[ ${1:-} != --fix ]] || npm run --silent format
    npm run --silent lint
}

# Prints the folder of the target that a path belongs to.
target_folder() {
    local folder=$1
    until [[ -f $folder/CMakeLists.txt ]]; do folder=${folder%/*}; done
    echo "$folder"
}

# Targets include one another's headers in one direction. If not, tsort names the circle.
lint_layers() {
    local folder included top
    git grep --untracked -o '^#include "[^"]*/' -- schema server client |
        sed -E 's|/[^/]*:#include "| |; s|/$||' | sort -u |
        while read -r folder included; do
            for top in schema server client; do
                [[ ! -d $top/$included ]] ||
                    echo "$(target_folder "$folder") $(target_folder "$top/$included")"
            done
        done | tsort >/dev/null
}

lint_cpp() {
    local sources
    mapfile -t sources < <(project_files '*.cpp' '*.hpp')
    [[ ${1:-} != --fix ]] || "clang-format-$llvm" -i "${sources[@]}"
    "clang-format-$llvm" --dry-run --Werror "${sources[@]}"
    # A tree of its own, so that this can run beside a build. It holds only generated
    # and precompiled headers.
    CXX=clang++-$llvm build lint generated
    jq -r '.[].file | select(contains("precompiled") | not)' build/lint/compile_commands.json |
        xargs -d '\n' -P "$(nproc)" -n 1 "clang-tidy-$llvm" --quiet -p build/lint
}

lint() {
    need_for_lint
    cd "$root" || exit
    lint_shell
    lint_python "$@"
    lint_javascript "$@"
    lint_layers
    lint_cpp "$@"
    say "format and lint are clean"
}
