#!/bin/sh
# Becomes ecsd, with the container's arguments. It adds the Unix socket in ECSD_SERVER to the
# addresses, so the health check and `docker exec` get in whatever the ports and certificates.
set -eu

: "${ECSD_LISTEN:=127.0.0.1:7340}"

# ecsd would refuse this too, but knows nothing of Docker.
if [ $# -eq 0 ] && [ "${ECSD_LISTEN%:*}" = 0.0.0.0 ] &&
    [ -z "${ECSD_TOKEN:-}${ECSD_TOKEN_FILE:-}${ECSD_ACCESS:-}${ECSD_INSECURE:-}" ]; then
    cat >&2 <<'END'
ecsd: the container needs a token. Make one, and pass it by name:
    export ECSD_TOKEN=$(openssl rand -hex 16)
    docker run -e ECSD_TOKEN ...
With sudo, add --preserve-env=ECSD_TOKEN. To admit anyone instead, use -e ECSD_INSECURE=1.
END
    exit 2
fi

has_addresses='' serves_replay=''
for argument in "$@"; do
    case $argument in
    --listen | --listen=*) has_addresses=yes ;;
    --serve) serves_replay=yes ;;
    esac
done

# A replay ignores ECSD_LISTEN, to keep off a daemon's port. This container has no daemon.
if [ "$serves_replay" ] && [ -z "$has_addresses" ]; then
    set -f # An IPv6 address looks like a pattern.
    for address in $(printf %s "$ECSD_LISTEN" | tr ',\r' '  '); do
        set -- "$@" --listen "$address"
    done
    has_addresses=yes
fi

case ${ECSD_SERVER:-} in
unix:*)
    # One flag replaces the whole variable.
    if [ "$has_addresses" ]; then
        set -- "$@" --listen "$ECSD_SERVER"
    else
        export ECSD_LISTEN="$ECSD_LISTEN,$ECSD_SERVER"
    fi
    ;;
esac
exec ecsd "$@"
