# Build from the repository's root: docker build -f docker/Dockerfile -t ecsd .
# The last stage is the daemon. The targets `inspector` and `trails` are for compose.yaml, and `etcd`
# is for compose.cluster.yaml.

ARG BASE=debian:12-slim

FROM ${BASE} AS build
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        g++ cmake ninja-build pkg-config flatbuffers-compiler libflatbuffers-dev libasio-dev \
        libspdlog-dev libfmt-dev libcli11-dev nlohmann-json3-dev libxxhash-dev libutfcpp-dev \
        libssl-dev libmicrohttpd-dev libzstd-dev libwslay-dev libhttp-parser-dev libcsv-dev \
        libcurl4-openssl-dev
WORKDIR /source
COPY . .
# How many compilers run at once; else one for each core.
ARG JOBS
RUN cmake --preset release -DECSD_TESTS=OFF \
    && cmake --build build/release --parallel "${JOBS:-$(nproc)}" \
        --target ecsd ecsctl ecsd_example_trails
RUN cmake --install build/release --strip --prefix /installed --component runtime \
    && cmake --install build/release --strip --prefix /installed --component examples

FROM ${BASE} AS runtime
# These are Debian 12's names. Another release has other versions in them.
ARG RUNTIME_PACKAGES="libcsv3 libcurl4 libfmt9 libhttp-parser2.9 libmicrohttpd12 libspdlog1.10 libssl3 libstdc++6 libwslay1 libxxhash0 libzstd1"
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        ca-certificates ${RUNTIME_PACKAGES} \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 7340 --user-group --no-create-home --home-dir /data ecsd

FROM runtime AS inspector
COPY --from=build /installed/bin/ecsctl /usr/local/bin/
USER 7340:7340
EXPOSE 7341
ENTRYPOINT ["ecsctl", "ui", "--listen", "0.0.0.0:7341"]

FROM runtime AS trails
COPY --from=build /installed/bin/ecsd_example_trails /usr/local/bin/
USER 7340:7340
ENTRYPOINT ["ecsd_example_trails"]

FROM runtime AS etcd
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends etcd-server \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o 7340 -g 7340 -m 700 /data
ENV ETCD_DATA_DIR=/data/etcd \
    ETCD_LISTEN_CLIENT_URLS=http://0.0.0.0:2379 \
    ETCD_ADVERTISE_CLIENT_URLS=http://etcd:2379 \
    ETCD_AUTO_COMPACTION_RETENTION=1h
USER 7340:7340
VOLUME /data
EXPOSE 2379
ENTRYPOINT ["etcd"]

FROM runtime AS ecsd
COPY --from=build /installed/bin/ecsd /installed/bin/ecsctl /usr/local/bin/
COPY docker/entrypoint.sh /usr/local/bin/ecsd-entrypoint
# A new volume takes its owner from this directory. A missing library stops the build here.
RUN install -d -o 7340 -g 7340 -m 700 /data \
    && chmod 755 /usr/local/bin/ecsd-entrypoint \
    && ecsd --version \
    && ecsctl --version
# The socket is for `ecsctl` inside the container. /dev/shm is writable even with --read-only.
ENV ECSD_DATA=/data/world \
    ECSD_LISTEN=0.0.0.0:7340 \
    ECSD_SERVER=unix:/dev/shm/ecsd.sock
USER 7340:7340
WORKDIR /data
VOLUME /data
EXPOSE 7340
# The start period is for recovery, and ends at the first answer. Docker knows only the statuses 0
# and 1, and reserves 2. With only named tokens it has none to ping with, so it looks for the socket.
HEALTHCHECK --start-period=30m --interval=5s --timeout=10s --retries=6 \
    CMD ["sh", "-c", "if [ \"$ECSD_ACCESS\" ] && [ -z \"$ECSD_TOKEN$ECSD_TOKEN_FILE\" ]; \
        then test -S \"${ECSD_SERVER#unix:}\"; else ecsctl ping || exit 1; fi"]
ENTRYPOINT ["ecsd-entrypoint"]
