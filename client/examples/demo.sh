#!/usr/bin/env bash
# demo.sh BIN_DIR: serves a world with the trails example in it, and prints the inspector's URL.
# Nothing is written to disk, and Ctrl-C stops all three programs.
set -euo pipefail

if [[ $# -ne 1 || ! -x $1/ecsd || ! -x $1/ecsctl || ! -x $1/ecsd_example_trails ]]; then
    echo "usage: demo.sh BIN_DIR, a folder with ecsd, ecsctl and ecsd_example_trails" >&2
    exit 2
fi
bin=$1
# The tests set these, to keep off the usual ports.
server_port=${DEMO_SERVER_PORT:-7340}
inspector_port=${DEMO_INSPECTOR_PORT:-7341}

# Settings that are meant for some other server.
unset "${!ECSD_@}"

scratch=$(mktemp -d)
newest_first=()

stop() {
    trap '' INT TERM HUP
    for pid in "${newest_first[@]}"; do
        kill "$pid" 2>/dev/null || true
        wait "$pid" 2>/dev/null || true
    done
    rm -rf "$scratch"
}
trap stop EXIT
trap 'exit 0' INT TERM HUP

# Starts a program, and sets `line` to the first that it prints. Fails if it ends without one.
start() {
    local pipe=$scratch/out${#newest_first[@]}
    mkfifo "$pipe"
    # In a process group of its own, so that Ctrl-C comes here and they are stopped in order.
    set -m
    "$@" </dev/null >"$pipe" 2>"$scratch/errors" &
    set +m
    newest_first=("$!" "${newest_first[@]}")
    exec {output}<"$pipe"
    read -r line <&"$output"
}

# The same, on the given port if that is free, and else on any.
start_on() {
    start "${@:2}" --listen "127.0.0.1:$1" || start "${@:2}" --listen 127.0.0.1:0
}

fail() {
    cat "$scratch/errors" >&2
    exit 1
}

start_on "$server_port" "$bin/ecsd" --data "$scratch/world" || fail
server=${line#listening on }
start "$bin/ecsd_example_trails" --server "$server" --count 40 || fail
start_on "$inspector_port" "$bin/ecsctl" ui --server "$server" || fail

echo "$line"
echo "Open that in a browser, or try: $bin/ecsctl --server $server stats"
echo "Ctrl-C stops the demo."
wait "${newest_first[0]}"
