# The daemon, the inspector and the trails example. From the repository's root:
#   export ECSD_TOKEN=$(openssl rand -hex 16)
#   docker compose -f docker/compose.yaml up -d --build
name: ecsd

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

x-token: &token
  ECSD_TOKEN: "${ECSD_TOKEN:?make one with export ECSD_TOKEN=$$(openssl rand -hex 16)}"

x-client: &client
  <<: *confined
  # As PID 1, a client would ignore SIGTERM while it connects.
  init: true
  environment:
    <<: *token
    ECSD_SERVER: ecsd:7340
  depends_on:
    ecsd:
      condition: service_healthy

services:
  ecsd:
    <<: *confined
    build: { context: .., dockerfile: docker/Dockerfile, target: ecsd }
    environment: *token
    ports: ["127.0.0.1:7340:7340"]
    volumes: ["data:/data"]
    # Clients get 5 s to take their replies, and then the journal is synced and sealed.
    stop_grace_period: 60s

  inspector:
    <<: *client
    build: { context: .., dockerfile: docker/Dockerfile, target: inspector }
    ports: ["127.0.0.1:7341:7341"]

  trails:
    <<: *client
    build: { context: .., dockerfile: docker/Dockerfile, target: trails }
    command: ["--count", "40"]

volumes:
  data:
