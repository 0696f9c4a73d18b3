# GRAFANA_PASSWORD=... docker compose -f deploy/compose.yml up --build
name: feedwarden

x-service: &service
  restart: unless-stopped
  security_opt: [no-new-privileges:true]
  logging: {driver: local}

services:
  kafka:
    <<: *service
    image: apache/kafka:4.1.1
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INTERNAL://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INTERNAL:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: [kafka:/var/lib/kafka/data]

  redis:
    <<: *service
    image: redis:8-alpine
    command: [redis-server, --maxmemory, 512mb, --maxmemory-policy, volatile-lru]
    volumes: [redis:/data]

  triton:
    <<: *service
    image: feedwarden-triton
    build: {context: .., dockerfile: deploy/docker/triton.Dockerfile}
    cap_drop: [ALL]
    # Requests reach the Python backend through shared memory, and Docker's default is 64 MB.
    shm_size: 2g
    stop_grace_period: 40s

  # Workers wait for the other services by themselves, so they need no health conditions.
  worker:
    <<: *service
    image: feedwarden-worker
    build: {context: .., dockerfile: deploy/docker/worker.Dockerfile}
    depends_on: [kafka, redis, triton]
    deploy: {replicas: 2}
    cap_drop: [ALL]
    read_only: true
    tmpfs: [/tmp]
    stop_grace_period: 30s
    environment:
      FEEDWARDEN_KAFKA_BROKERS: kafka:19092
      FEEDWARDEN_REDIS_URL: redis://redis:6379
      FEEDWARDEN_TRITON_URL: triton:8001

  prometheus:
    <<: *service
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes: [./prometheus:/etc/prometheus:ro, prometheus:/prometheus]

  grafana:
    <<: *service
    image: grafana/grafana:12.3.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?choose a password for the admin of Grafana}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/feedwarden/dashboards/service.json
    volumes:
      - ./grafana/provisioning/datasources.yml:/etc/grafana/provisioning/datasources/feedwarden.yml:ro
      - ./grafana/provisioning/dashboards.yml:/etc/grafana/provisioning/dashboards/feedwarden.yml:ro
      - ./grafana/dashboards:/etc/feedwarden/dashboards:ro
      - grafana:/var/lib/grafana

volumes: {kafka: {}, redis: {}, prometheus: {}, grafana: {}}
