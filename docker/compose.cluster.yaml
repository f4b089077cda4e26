# Three members and an etcd on one machine, to try a cluster. From the repository's root:
#   export ECSD_TOKEN=$(openssl rand -hex 16)
#   docker compose -f docker/compose.cluster.yaml up -d --build
#   ecsctl --server 127.0.0.1:7351,127.0.0.1:7352,127.0.0.1:7353 cluster
name: ecsd-cluster

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

x-member: &member
  <<: *confined
  build: { context: .., dockerfile: docker/Dockerfile, target: ecsd }
  depends_on: [etcd]
  # A leader first hands over.
  stop_grace_period: 60s

x-settings: &settings
  ECSD_TOKEN: "${ECSD_TOKEN:?make one with export ECSD_TOKEN=$$(openssl rand -hex 16)}"
  ECSD_ETCD: http://etcd:2379
  ECSD_CLUSTER: world

services:
  # It has no users, so its port is not published.
  etcd:
    <<: *confined
    build: { context: .., dockerfile: docker/Dockerfile, target: etcd }
    volumes: ["etcd:/data"]

  member-1:
    <<: *member
    environment: { <<: *settings, ECSD_ADVERTISE: "member-1:7340" }
    ports: ["127.0.0.1:7351:7340"]
    volumes: ["member-1:/data"]

  member-2:
    <<: *member
    environment: { <<: *settings, ECSD_ADVERTISE: "member-2:7340" }
    ports: ["127.0.0.1:7352:7340"]
    volumes: ["member-2:/data"]

  member-3:
    <<: *member
    environment: { <<: *settings, ECSD_ADVERTISE: "member-3:7340" }
    ports: ["127.0.0.1:7353:7340"]
    volumes: ["member-3:/data"]

volumes:
  etcd:
  member-1:
  member-2:
  member-3:
