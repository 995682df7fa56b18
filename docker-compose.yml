# `make up` writes two random secrets to .env, and starts this stack.
name: rgnn

x-store: &store
  RGNN_STORE: redis://:${REDIS_PASSWORD:?set it in .env, which `make .env` generates}@redis:6379/0

x-beside-redis: &beside-redis
  restart: unless-stopped
  depends_on:
    redis:
      condition: service_healthy
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  read_only: true
  tmpfs: [/tmp]

services:
  api:
    <<: *beside-redis
    build:
      context: .
      target: serving
      args: [BASE_IMAGE, BUILD_IMAGE]
    command: [serve]
    environment:
      <<: *store
      RGNN_API_KEY: ${RGNN_API_KEY:?set it in .env, which `make .env` generates}
      RGNN_READ_KEY: ${RGNN_READ_KEY:-}
      RGNN_WORKERS: ${RGNN_WORKERS:-1}
    ports:
      - ${API_ADDRESS:-127.0.0.1:8000}:8000
    stop_grace_period: 30s # longer than the service drains

  trainer:
    <<: *beside-redis
    build:
      context: .
      target: training
      args: [BASE_IMAGE, BUILD_IMAGE, TORCH_INDEX]
    command: [train, --every, "${TRAIN_EVERY:-24h}"]
    environment: *store
    volumes:
      - artifacts:/app/artifacts

  # Reachable only on the stack's own network.
  redis:
    image: redis:7.4-bookworm
    restart: unless-stopped
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD}
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --maxmemory-policy
      - noeviction
      - --save
      - ""
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      start_period: 5m # a large append-only file takes a while to load
    volumes:
      - redis:/data

volumes:
  artifacts:
  redis:
