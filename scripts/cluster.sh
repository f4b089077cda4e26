#!/usr/bin/env bash
# cluster.sh BIN_DIR: serves a world from three members and an etcd, all on loopback. Ctrl-C stops
# them, and removes what they stored.
set -euo pipefail

if [[ $# -ne 1 || ! -x $1/ecsd || ! -x $1/ecsctl ]]; then
    echo "usage: cluster.sh BIN_DIR, a folder with ecsd and ecsctl" >&2
    exit 2
fi
bin=$1
# The members', and then etcd's two. Its usual ones may belong to an etcd of the machine's own.
read -r -a ports <<<"${CLUSTER_PORTS:-7351 7352 7353 7379 7380}"
etcd=http://127.0.0.1:${ports[3]}
peer=http://127.0.0.1:${ports[4]}
patience_seconds=120

# Settings that are meant for some other server.
unset "${!ECSD_@}" "${!ETCD_@}"

scratch=$(mktemp -d)
pids=()
addresses=()

stop() {
    trap '' INT TERM HUP
    # Nothing is kept, so nobody need hand over. Bash would report each kill.
    exec 2>/dev/null
    kill -KILL "${pids[@]}" || true
    wait
    rm -rf "$scratch"
}
trap stop EXIT
trap 'exit 0' INT TERM HUP

# start NAME COMMAND...
start() {
    # In a process group of its own, so that Ctrl-C comes only here.
    set -m
    "${@:2}" </dev/null >"$scratch/$1.log" 2>&1 &
    set +m
    pids+=("$!")
}

# await COMMAND... returns once that succeeds. It fails if a program ends first.
await() {
    local pid deadline=$((SECONDS + patience_seconds))
    until "$@" >/dev/null 2>&1; do
        for pid in "${pids[@]}"; do
            if ((SECONDS > deadline)) || ! kill -0 "$pid" 2>/dev/null; then
                tail -n 3 "$scratch"/*.log >&2
                echo "The cluster did not start. CLUSTER_PORTS=\"${ports[*]}\" sets its ports." >&2
                exit 1
            fi
        done
        sleep 0.1
    done
}

all_are_in_sync() {
    [[ $("$bin/ecsctl" --server "$servers" cluster --json | grep -o '"in_sync":true' | wc -l) == 3 ]]
}

start etcd etcd --data-dir "$scratch/etcd" --listen-client-urls "$etcd" \
    --advertise-client-urls "$etcd" --listen-peer-urls "$peer" \
    --initial-advertise-peer-urls "$peer" --initial-cluster "default=$peer"
await grep -q "ready to serve client requests" "$scratch/etcd.log"

for member in 1 2 3; do
    addresses+=("127.0.0.1:${ports[member - 1]}")
    start "member-$member" "$bin/ecsd" --data "$scratch/member-$member" --etcd "$etcd" \
        --cluster dev --listen "${addresses[-1]}"
    await grep -q "^listening on " "$scratch/member-$member.log"
done
servers=$(IFS=, && echo "${addresses[*]}")
await all_are_in_sync

cat <<END
The cluster is ready. In another terminal:
    export PATH="$bin:\$PATH" ECSD_SERVER=$servers
    ecsctl cluster
To see a failover, stop the leader for a while:
END
for member in 1 2 3; do
    pid=${pids[member]}
    echo "    kill -STOP $pid; sleep 10; kill -CONT $pid    # ${addresses[member - 1]}"
done
echo "The logs are in $scratch. Ctrl-C stops the cluster, and removes its world."
wait "${pids[0]}"
