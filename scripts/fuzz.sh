# Part of `dev`: running the fuzz targets under libFuzzer.
# shellcheck shell=bash

: "${root:?}" "${llvm:?}"

# fuzz_target TARGET SECONDS
fuzz_target() {
    local folder=$root/build/fuzz/runs/$1 program=$root/build/fuzz/tests/fuzz_tests status=0
    rm -rf "$folder/seeds" "$folder/tmp"
    mkdir -p "$folder"/{corpus,seeds,findings,tmp}
    # The debugger's warnings about damaged files would bury libFuzzer's report.
    ECSD_FUZZ_TARGET=$1 ECSD_FUZZ_SEEDS=$folder/seeds TMPDIR=$folder/tmp \
        ASAN_SYMBOLIZER_PATH=$(command -v llvm-symbolizer) \
        ASAN_OPTIONS=${ASAN_OPTIONS:-quarantine_size_mb=32:malloc_context_size=2} \
        UBSAN_OPTIONS=${UBSAN_OPTIONS:-print_stacktrace=1} \
        "$program" -max_total_time="$2" -max_len=65536 -mutate_depth=3 -timeout=30 \
        -print_funcs=0 -artifact_prefix="$folder/findings/" "$folder/corpus" "$folder/seeds" \
        2>&1 | grep -a -v '^ecsd: ' >"$folder/log" || status=$?
    if ((status == 0)); then
        say "$1: $(grep -a -E '^#[0-9]+\s+DONE' "$folder/log")"
    else
        grep -a -v '^#[0-9]' "$folder/log" >&2
        say "$1 failed; to run a finding again: ECSD_FUZZ_TARGET=$1 $program FILE"
    fi
    return "$status"
}

# fuzz [--seconds N] [TARGET...]
fuzz() {
    local seconds=60 known targets=() target failed=()
    mapfile -t known < <(basename -s _target.cpp "$root"/tests/fuzz/*_target.cpp)
    while (($# > 0)); do
        if [[ $1 == --seconds ]]; then
            [[ ${2:-} =~ ^[1-9][0-9]*$ ]] || fail "--seconds takes a whole number above 0"
            seconds=$2
            shift
        elif [[ -f $root/tests/fuzz/$1_target.cpp ]]; then
            targets+=("$1")
        else
            fail "there is no fuzz target \"$1\" (there are: ${known[*]})"
        fi
        shift
    done
    ((${#targets[@]} > 0)) || targets=("${known[@]}")

    need_for_fuzzing
    CXX=clang++-$llvm build fuzz fuzz_tests
    for target in "${targets[@]}"; do
        fuzz_target "$target" "$seconds" || failed+=("$target")
    done
    ((${#failed[@]} == 0)) || fail "there are findings from: ${failed[*]}"
}
