# Part of `dev`: building release 1.0 from its commit, for tests/releases.
# shellcheck shell=bash

: "${root:?}"

earlier_commit=fe23745a9fd4aecbbdaa3fb46e62e9e7b0e740b9

need_for_releases() {
    need_for_python
    need_packages git libcpp-httplib-dev
}

build_earlier_release() {
    local folder=${ECSD_EARLIER_DIR:-$root/build/releases/1.0}
    if [[ ! -d $folder/src ]]; then
        git -C "$root" cat-file -e "$earlier_commit" 2>/dev/null ||
            fail "this needs the commit of release 1.0; in a shallow clone, run git fetch --unshallow"
        mkdir -p "$folder/unpacking"
        git -C "$root" archive "$earlier_commit" | tar -x -C "$folder/unpacking"
        mv "$folder/unpacking" "$folder/src"
    fi
    # A build type that CMake does not know has no optimisation and no symbols, so it is the quickest.
    cmake -S "$folder/src" -B "$folder/build" -G Ninja --log-level=WARNING -DECSD_TESTS=OFF \
        -DCMAKE_BUILD_TYPE=Unoptimised -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 >/dev/null
    cmake --build "$folder/build" --parallel "$(nproc)" --target ecsd ecsctl >&2
}
