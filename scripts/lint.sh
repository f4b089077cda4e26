# Part of `dev`: the format checks and linters. Each runs in the root, and those that can reformat
# take --fix.
# shellcheck shell=bash

: "${root:?}" "${llvm:?}" "${npm_project:?}" "${typescript:?}"

# The targets that clang-tidy reads, as a regular expression for their folders.
lint_folders='[^ ]+'

project_files() {
    git ls-files --cached --others --exclude-standard "$@" | sort -u |
        comm -23 - <(git ls-files --deleted "$@" | sort)
}

# Those that are named as one, and those that start as one.
shell_scripts() {
    {
        project_files '*.sh' '*.bash'
        git grep --untracked -I -n -E '^#!.*[/ ](ba|da)?sh\b' | sed -n 's/:1:#!.*//p'
    } | sort -u
}

lint_shell() {
    [[ ${1:-} != --fix ]] || shell_scripts | xargs -d '\n' shfmt -w
    shell_scripts | xargs -d '\n' shfmt -d
    shell_scripts | xargs -d '\n' shellcheck --external-sources
}

lint_python() {
    export RUFF_CACHE_DIR=build/ruff
    local sources
    mapfile -t sources < <(project_files '*.py' ':!*/_generated/*')
    [[ ${1:-} != --fix ]] || ruff format -q "${sources[@]}"
    ruff format --check -q "${sources[@]}"
    ruff check -q "${sources[@]}"
    /usr/bin/python3 -m mypy --no-error-summary --cache-dir build/mypy \
        --config-file client/python/pyproject.toml client/python/ecsd scripts client/examples/realm
    local platform
    for platform in win32 darwin; do
        /usr/bin/python3 -m mypy --no-error-summary --cache-dir "build/mypy-$platform" \
            --platform "$platform" --config-file client/python/pyproject.toml client/python/ecsd
    done
}

lint_javascript() {
    cd "$npm_project" || exit
    # An address would tie everyone to the registry of whoever last changed the file.
    ! grep -l '"resolved"' package-lock.json "$typescript/package-lock.json" ||
        fail "that file records download addresses"
    [[ ${1:-} != --fix ]] || npm run --silent format
    npm run --silent lint
}

lint_csharp() {
    want_csharp "the C# linters"
    ${succeeded:?} || return 0
    local sources verify=--verify-no-changes
    mapfile -t sources < <(project_files '*.cs')
    [[ ${1:-} != --fix ]] || verify=
    "${dotnet:?}" format whitespace --folder $verify --include "${sources[@]}"
    build_csharp "${dotnet_tools:?}/lint" \
        client/csharp/Trails,tests/client/csharp/Driver,tests/bench/language_scenarios/Loop -warnaserror \
        -p:RunAnalyzers=true -p:AnalysisLevel=8-recommended -p:EnforceCodeStyleInBuild=true
}

# Prints the folder of the target that a path belongs to.
target_folder() {
    local folder=$1
    until [[ -f $folder/CMakeLists.txt || $folder != */* ]]; do folder=${folder%/*}; done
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

lint_cpp_format() {
    [[ ${1:-} != --fix ]] || project_files '*.[ch]pp' | xargs -d '\n' "clang-format-$llvm" -i
    project_files '*.[ch]pp' | xargs -d '\n' "clang-format-$llvm" --dry-run --Werror
}

# This checks the includes too. Its tree has nothing built but headers, so it can run beside a build.
lint_tidy() {
    [[ -n $lint_folders ]] || return 0
    offer_entt
    CXX=clang++-$llvm build lint generated
    jq -r --arg output " -o ($lint_folders)/CMakeFiles/" \
        '.[] | select(.command | test($output)).file' build/lint/compile_commands.json |
        xargs -r -d '\n' /usr/bin/python3 -B scripts/tidy.py "clang-tidy-$llvm" build/lint
}

# lint [--fix] runs every linter, even after one has failed.
lint() {
    [[ $* == "" || $* == --fix ]] || fail "the only flag of this command is --fix"
    need_for_lint
    cd "$root" || exit
    local linter failed=()
    for linter in shell python javascript csharp layers cpp_format tidy; do
        attempt "lint_$linter" "$@"
        ${succeeded:?} || failed+=("$linter")
    done
    ((${#failed[@]} == 0)) || fail "these checks failed: ${failed[*]}"
    say "format and lint are clean"
}

# lint_changes [--fix] gives clang-tidy only the targets that differ from the last commit.
lint_changes() {
    local file
    cd "$root" || exit
    lint_folders=$({
        git diff --name-only HEAD -- '*/*.[ch]pp'
        git ls-files --others --exclude-standard '*/*.[ch]pp'
    } | while read -r file; do target_folder "$file"; done | sort -u | paste -s -d '|')
    lint "$@"
}
