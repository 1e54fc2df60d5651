#!/bin/sh
# Runs a command in a network namespace that has only loopback.
set -eu

PATH="$PATH:/usr/sbin:/sbin"
isolate="unshare --net"
[ "$(id -u)" = 0 ] || isolate="$isolate --map-root-user"

if ! cause=$($isolate ip link set lo up 2>&1); then
    echo "This machine cannot make a network namespace: $cause"
    if [ -n "${CI:-}" ]; then
        echo "CI must run the tests with the real agents."
        exit 1
    fi
    echo "SKIPPED: the tests with the real agents."
    exit 0
fi
exec $isolate sh -c 'ip link set lo up && exec "$@"' sh "$@"
