# Part of `dev`: what each job needs, and how it is installed. Debian's packages go into the
# system, and all else goes under build/, or into the node_modules/ of the two npm projects.
# shellcheck shell=bash

: "${root:?}"

# Layout and findings differ between versions of these tools, so the project uses one.
llvm=${ECSD_LLVM_VERSION:-22}

# Single programs, without the other programs and libraries that came with them.
tools=$root/build/tools
export PATH=$PATH:$tools/bin

# The linters of all JavaScript and TypeScript, and what drives the browsers.
npm_project=$root/tests/client/inspector
typescript=$root/client/typescript

say() {
    printf 'dev: %s\n' "$*" >&2
}

fail() {
    say "$@"
    exit 1
}

# attempt COMMAND... runs it in a subshell, and sets `succeeded` to true or false. Bash would ignore
# `set -e` all through a command that is tested with `if` or `||`.
attempt() {
    set +e
    (
        set -e
        "$@"
    )
    local status=$?
    set -e
    if ((status == 0)); then succeeded=true; else succeeded=false; fi
}

has() {
    command -v "$1" >/dev/null
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

update_package_lists() {
    # One unreachable source makes the update fail, though the others may serve.
    [[ -n ${lists_updated:-} ]] || as_root apt-get update -qq >&2 || true
    lists_updated=yes
}

need_packages() {
    if ! has apt-get; then
        say "this needs your system's equivalents of these Debian packages: $*"
        return
    fi
    local package missing=()
    for package in "$@"; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]} > 0)) || return 0

    say "installing with apt-get: ${missing[*]}"
    update_package_lists
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends --no-remove "${missing[@]}" >&2 ||
        fail "could not install them; as root, run: apt-get install ${missing[*]}"
}

# need_program PROGRAM PACKAGE accepts a program that came from anywhere.
need_program() {
    has "$1" || need_packages "$2"
}

# need_conda NAME ARGUMENT... makes build/conda/NAME, unless the same arguments have made it.
need_conda() {
    local prefix=$root/build/conda/$1
    shift
    [[ ! -f $prefix/asked-for || $(<"$prefix/asked-for") != "$*" ]] || return 0
    say "installing from conda-forge: $*"
    rm -rf "$prefix"
    micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$@" >&2 ||
        fail "micromamba could not install them; ECSD_CONDA=off does without it"
    echo "$*" >"$prefix/asked-for"
}

has_conda() {
    [[ ${ECSD_CONDA:-on} != off ]] && has micromamba
}

# For a program whose conda-forge package has the same name.
need_conda_program() {
    ! has "$1" || return 0
    need_conda "$1" "$1"
    mkdir -p "$tools/bin"
    ln -sf "$root/build/conda/$1/bin/$1" "$tools/bin/"
}

# unpack_program PROGRAM PACKAGE is for a package whose installation would start a server.
unpack_program() {
    say "unpacking $1 from the package $2"
    mkdir -p "$tools/bin"
    (
        cd "$tools" || exit
        apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$2" >&2
        dpkg-deb --fsys-tarfile "$2"_*.deb | tar -x --strip-components=2 "./usr/bin/$1"
        rm "$2"_*.deb
    )
}

need_promtool() {
    ! has promtool || return 0
    has apt-get || fail "this needs promtool, from Prometheus, on the path"
    update_package_lists
    local package=prometheus
    [[ -z $(apt-cache search --names-only '^promtool$') ]] || package=promtool
    unpack_program promtool "$package"
}

need_etcd() {
    local pair
    for pair in etcd:etcd-server etcdctl:etcd-client; do
        ! has "${pair%:*}" || continue
        has apt-get || fail "this needs etcd and etcdctl, 3.4 or later, on the path"
        update_package_lists
        unpack_program "${pair%:*}" "${pair#*:}"
    done
}

# need_node_modules PROJECT
need_node_modules() {
    need_program node nodejs
    need_program npm npm
    if [[ ! $1/node_modules/.package-lock.json -nt $1/package-lock.json ]]; then
        say "installing with npm: what ${1#"$root/"} needs"
        npm ci --prefix "$1" --ignore-scripts --no-audit --no-fund --loglevel=error >&2
    fi
}

need_for_typescript() {
    need_packages flatbuffers-compiler
    need_node_modules "$typescript"
}

build_typescript() {
    need_for_typescript
    npm run --silent --prefix "$typescript" build >&2
}

need_for_demo() {
    need_packages python3-numpy python3-flatbuffers
    need_for_typescript
}

need_for_building() {
    need_packages g++ cmake ninja-build pkg-config flatbuffers-compiler libflatbuffers-dev \
        libasio-dev libspdlog-dev libfmt-dev libcli11-dev nlohmann-json3-dev libxxhash-dev \
        libutfcpp-dev libssl-dev libmicrohttpd-dev libzstd-dev libwslay-dev libhttp-parser-dev \
        libcsv-dev libcurl4-openssl-dev catch2
}

need_for_sanitizers() {
    # clang builds these in two thirds of GCC's time, and is a second compiler's opinion.
    [[ -n ${CXX:-} ]] || need_packages "clang-$llvm" "libclang-rt-$llvm-dev" "lld-$llvm"
    if has_conda; then
        # Left to itself, the solver takes the newest fmt, and a spdlog from before it needed one.
        need_conda libraries 'asio>=1.36' 'flatbuffers>=25' 'spdlog>=1.17' 'catch2>=3'
    fi
}

need_for_fuzzing() {
    # libFuzzer comes with the sanitizers' runtime.
    need_packages "clang-$llvm" "libclang-rt-$llvm-dev"
    need_program llvm-symbolizer llvm
}

# What the tests of every preset run beside ecsd.
need_for_tests() {
    need_packages ca-certificates openssl zsh bash-completion curl jq
    need_promtool
    need_etcd
}

need_for_python() {
    need_packages python3-numpy python3-flatbuffers python3-pandas python3-pytest python3-pip \
        python3-setuptools python3-wheel python3-yaml python3-websockets git
}

# Apart from the newest Python, which DuckDB may not be built for, and which shows that the client
# works without pyarrow.
need_analysts_python() {
    need_conda analysis 'pandas>=3' pyarrow python-duckdb polars matplotlib-base \
        python-flatbuffers pytest
}

need_for_newest_python() {
    has_conda || return 0
    need_conda python 'python>=3.14' 'pandas>=3' python-flatbuffers pytest
    need_analysts_python
}

# These watch the daemon's system calls, and give it real file systems.
need_for_disk_tests() {
    need_packages strace bindfs btrfs-progs
}

need_for_chaos() {
    need_for_python
    need_packages curl iproute2
    need_etcd
}

# It checks the model of the failover protocol.
need_for_model() {
    need_program spin spin
}

need_for_browser_tests() {
    need_program chromium chromium
    has firefox || need_program firefox-esr firefox-esr
    need_node_modules "$npm_project"
    need_for_typescript
}

need_for_packages() {
    need_packages dpkg-dev file
}

need_for_package_tests() {
    need_packages python3-pytest git fakeroot strace systemd
}

# Its headers alone, so that the build finds no other library there.
need_entt() {
    need_conda entt --no-deps entt
}

offer_entt() {
    export CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH:+$CMAKE_PREFIX_PATH:}$root/build/conda/entt
}

need_for_lint() {
    need_packages "clang-$llvm" "clang-format-$llvm" "clang-tidy-$llvm" shellcheck shfmt git jq \
        mypy python3-numpy
    need_node_modules "$npm_project"
    need_for_typescript
    has ruff || has_conda || fail "this needs ruff on the path, or micromamba to install it with"
    need_conda_program ruff
    # An example and a benchmark are left out of a build that lacks it.
    ! has_conda || need_entt
}

need_for_check() {
    need_for_tests
    need_for_python
    need_for_lint
    need_program ccache ccache
}

# Boost has its flat map from 1.81, which is newer than Debian 12's default.
need_boost() {
    [[ ! -f /usr/include/boost/unordered/unordered_flat_map.hpp ]] || return 0
    ! has apt-get || update_package_lists
    if [[ -n $(apt-cache search --names-only '^libboost1\.81-dev$' 2>/dev/null) ]]; then
        need_packages libboost1.81-dev
    else
        need_packages libboost-dev
    fi
}

# want_reference NAME COMMAND... installs what ecsd is measured beside, if it can.
want_reference() {
    attempt "${@:2}"
    $succeeded || say "going on without $1; the report names the rows that are left out"
}

need_for_bench() {
    need_for_python
    need_etcd
    want_reference Redis need_program redis-server redis-server
    want_reference redis-py need_packages python3-redis python3-hiredis
    want_reference jq need_program jq jq
    want_reference Boost need_boost
    if has_conda; then
        want_reference Valkey need_conda_program valkey-server
        want_reference EnTT need_entt
        want_reference DuckDB need_analysts_python
        want_reference SciPy need_conda scipy scipy
        offer_entt
    fi
}
