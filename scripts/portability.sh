# Part of `dev`: trying the clients as programs for Windows, under Wine, and with the standard
# library of macOS.
# shellcheck shell=bash

: "${root:?}"

# Makes Wine ready, with its files under build/ and none of the parts that it would download.
need_wine() {
    need_packages wine wine64
    export WINEPREFIX=$root/build/wine WINEDEBUG=-all
    export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
    mkdir -p "$WINEPREFIX"
    # Otherwise Wine's services would start anew for each program, and keep its output open.
    wineserver --persistent=60 </dev/null >/dev/null 2>&1 || true
    wine wineboot </dev/null >/dev/null 2>&1 || fail "Wine does not start; try: wine wineboot"
}

# Debian's releases of libc++ conflict, so this one is unpacked and not installed.
need_old_libcxx() {
    local folder=$root/build/libcxx package
    [[ ! -d $folder/usr ]] || return 0
    say "unpacking libc++ 16"
    update_package_lists
    mkdir -p "$folder"
    (
        cd "$folder" || exit
        apt-get download -qq -o APT::Sandbox::User="$(id -un)" libc++-16-dev libc++abi-16-dev >&2
        for package in *.deb; do dpkg-deb --extract "$package" .; done
        rm ./*.deb
    )
}

need_for_portability() {
    has_conda || fail "this needs micromamba, to install OpenSSL and Python for Windows with"
    need_for_python
    need_etcd
    need_packages g++-mingw-w64-x86-64-posix clang-16 lld-16 llvm-16 openssl
    need_conda windows-openssl --platform win-64 --no-deps openssl
    need_conda windows-python --platform win-64 python=3.11 numpy python-flatbuffers pytest
    need_old_libcxx
    need_wine
}
