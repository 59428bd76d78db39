# docker compose up                      one server on SQLite
# docker compose --profile cluster up    two nodes, PostgreSQL, Mosquitto and a balancer
#
# Either way the address is http://localhost:7333. See docs/cluster.md.

name: velha

x-in-cluster: &in-cluster
  profiles: [cluster]
  restart: unless-stopped

# IPv4 only: Docker would pass IPv6 players on from its own address, so that they all shared one
# address's limits and bans.
x-ports: &ports ["0.0.0.0:${VELHA_PORT:-7333}:7333"]

x-often: &often
  interval: 5s
  timeout: 4s
  retries: 3
  start_period: 30s

x-node: &node
  <<: *in-cluster
  build: .
  depends_on:
    database: {condition: service_healthy}
    broker: {condition: service_healthy}

x-node-environment: &node-environment
  VELHA_STORE: postgresql://velha:${VELHA_DATABASE_PASSWORD:-velha-database}@database/velha
  VELHA_MQTT: mqtt://node:${VELHA_NODE_PASSWORD:-velha-node}@broker
  VELHA_TRUSTED_PROXY: 10.73.33.10
  VELHA_PUBLIC_URL:

services:
  server:
    # A service with no profile would start beside the cluster, and want the same port.
    # The empty profile is the one that Compose picks when it is given none.
    profiles: ["", single]
    build: .
    restart: unless-stopped
    environment:
      VELHA_PUBLIC_URL:
      VELHA_TUNNEL:
    ports: *ports
    volumes: ["data:/data"]

  node1:
    <<: *node
    environment:
      <<: *node-environment
      VELHA_NODE_NAME: node1
    networks:
      cluster: {ipv4_address: 10.73.33.11}

  node2:
    <<: *node
    environment:
      <<: *node-environment
      VELHA_NODE_NAME: node2
    networks:
      cluster: {ipv4_address: 10.73.33.12}

  balancer:
    <<: *in-cluster
    image: nginx:stable-alpine
    user: nginx
    depends_on:
      node1: {condition: service_healthy}
      node2: {condition: service_healthy}
    ports: *ports
    volumes: ["./deploy/nginx-balancer.conf:/etc/nginx/nginx.conf:ro"]
    networks:
      cluster: {ipv4_address: 10.73.33.10}
    healthcheck:
      <<: *often
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:7333/healthz"]

  database:
    <<: *in-cluster
    image: postgres:15-alpine
    environment:
      POSTGRES_USER: velha
      POSTGRES_PASSWORD: ${VELHA_DATABASE_PASSWORD:-velha-database}
    volumes: ["database:/var/lib/postgresql/data"]
    networks: [cluster]
    healthcheck:
      <<: *often
      # Over TCP: the server that sets up a new database listens on its socket file only.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, velha]

  broker:
    <<: *in-cluster
    image: eclipse-mosquitto:2.0
    user: mosquitto
    command: [sh, /etc/velha/start.sh]
    environment:
      NODE_PASSWORD: ${VELHA_NODE_PASSWORD:-velha-node}
      FEED_PASSWORD: ${VELHA_FEED_PASSWORD:-velha-feed}
    volumes: ["./deploy/mosquitto:/etc/velha:ro"]
    networks: [cluster]
    healthcheck:
      <<: *often
      test: [CMD-SHELL, 'mosquitto_sub -h 127.0.0.1 -u feed -P "$$FEED_PASSWORD" -t velha/v1/health -E']

networks:
  # Fixed addresses, because nginx looks a name up only once, and nodes trust the balancer by
  # its address. deploy/nginx-balancer.conf has them too.
  cluster:
    ipam:
      config: [{subnet: 10.73.33.0/24, ip_range: 10.73.33.128/25, gateway: 10.73.33.1}]

volumes:
  data:
  database:
