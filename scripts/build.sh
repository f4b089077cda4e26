# Part of `dev`: configuring and building a preset. It keeps standard output free for the program
# that runs next.
# shellcheck shell=bash

: "${root:?}" "${llvm:?}"
conda_libraries=$root/build/conda/libraries

# configure PRESET [CMAKE_FLAG...]
configure() {
    (cd "$root" && cmake --preset "$@" --log-level=WARNING -DECSD_WERROR="${ECSD_WERROR:-OFF}") \
        >/dev/null
}

# compile PRESET [TARGET...]
compile() {
    cmake --build "$root/build/$1" --parallel "$(nproc)" --target "${2:-all}" "${@:3}" >&2
}

# A header from the system beside conda-forge's would make this build prove nothing, or misbehave.
check_conda_headers() {
    local headers strays
    headers=$(ninja -C "$root/build/sanitizers" -t deps |
        grep -E '/include/(asio|flatbuffers|spdlog|fmt|catch2)[/.]' | sort -u) ||
        fail "the build in build/sanitizers lists no library headers"
    if strays=$(grep -v -F "$conda_libraries/include/" <<<"$headers"); then
        fail "the build took headers from outside conda-forge:"$'\n'"$(head -n 5 <<<"$strays")"
    fi
}

# The second build: another compiler and, if they can be had, the libraries' current releases.
build_sanitizers() {
    need_for_sanitizers
    local tree=$root/build/sanitizers libraries="the system's libraries" flags=()
    # The tests start these programs thousands of times, and each start would relocate them.
    local linking=-no-pie
    [[ -n ${CXX:-} ]] || linking+=" -fuse-ld=lld-$llvm"
    if has_conda; then
        libraries="conda-forge's $(cd "$conda_libraries/conda-meta" &&
            printf '%s\n' {asio,flatbuffers,spdlog,fmt,catch2}-[0-9]* | cut -d- -f1,2 | xargs)"
        # They need the newer libstdc++ that comes with them.
        flags=(-DCMAKE_PREFIX_PATH="$conda_libraries" -DCMAKE_BUILD_RPATH="$conda_libraries/lib")
        linking+=" \"-L$conda_libraries/lib\""
    fi
    say "the sanitizers' build uses $libraries"
    # CMake remembers where it found each library.
    if [[ ! -f $tree/libraries || $(<"$tree/libraries") != "$libraries" ]]; then
        rm -rf "$tree"
    fi
    CXX=${CXX:-clang++-$llvm} configure sanitizers "${flags[@]}" -DCMAKE_EXE_LINKER_FLAGS="$linking"
    echo "$libraries" >"$tree/libraries"
    compile sanitizers "$@"
    ! has_conda || check_conda_headers
}

# build PRESET [TARGET...]
build() {
    need_for_building
    # Left so by a packaging test that was killed outright.
    [[ ! -d $root/build/$1.hidden || -d $root/build/$1 ]] || mv "$root/build/$1"{.hidden,}
    if [[ $1 == sanitizers ]]; then
        build_sanitizers "${@:2}"
    else
        configure "$1"
        compile "$@"
    fi
}

build_realm_page() {
    build_typescript
    local page=$root/client/examples/realm/page
    "${typescript:?}/node_modules/.bin/esbuild" "$page"/{index.html,style.css,main.ts} --bundle \
        --format=esm --loader:.html=copy --log-level=warning --outdir="$root/build/realm-page"
}
