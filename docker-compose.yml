name: rocservice

x-confined: &confined
  restart: unless-stopped
  read_only: true
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # which rotates its files

# The image has one health check for all of these.
x-rocservice: &rocservice
  <<: *confined
  build: .
  init: true
  cap_drop: [ALL]
  stop_grace_period: 40s # gunicorn gives open requests 30 s
  volumes: # each container's own; uploads are too large for a tmpfs
    - /tmp
    - /home/rocservice/.cache
  env_file: # so that a mistyped name in it is noticed
    - { path: .env, required: false }
  environment:
    ROCSERVICE_DATABASE_URL: postgres://rocservice:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/rocservice
    ROCSERVICE_BROKER_URL: redis://redis:6379/0
    ROCSERVICE_SECRET_KEY: ${ROCSERVICE_SECRET_KEY:?set it in .env}
    # Empty stands for the default.
    ROCSERVICE_METRICS_TOKEN: "${ROCSERVICE_METRICS_TOKEN:-}"
    ROCSERVICE_PUBLIC_URL: "${ROCSERVICE_PUBLIC_URL:-}"
    ROCSERVICE_ALLOWED_HOSTS: "${ROCSERVICE_ALLOWED_HOSTS:-}"
    ROCSERVICE_LOG_LEVEL: "${ROCSERVICE_LOG_LEVEL:-}"
    ROCSERVICE_TOKEN_DAYS: "${ROCSERVICE_TOKEN_DAYS:-}"
    ROCSERVICE_OIDC_URL: "${ROCSERVICE_OIDC_URL:-}"
    ROCSERVICE_OIDC_CLIENT_ID: "${ROCSERVICE_OIDC_CLIENT_ID:-}"
    ROCSERVICE_OIDC_CLIENT_SECRET: "${ROCSERVICE_OIDC_CLIENT_SECRET:-}"
    ROCSERVICE_OIDC_NAME: "${ROCSERVICE_OIDC_NAME:-}"
    ROCSERVICE_MAIL_URL: "${ROCSERVICE_MAIL_URL:-}"
    ROCSERVICE_MAIL_FROM: "${ROCSERVICE_MAIL_FROM:-}"
    ROCSERVICE_OUTBOUND_HOSTS: "${ROCSERVICE_OUTBOUND_HOSTS:-}"
    ROCSERVICE_OUTBOUND_CA_FILE: "${ROCSERVICE_OUTBOUND_CA_FILE:-}"
    ROCSERVICE_LEASE_SECONDS: "${ROCSERVICE_LEASE_SECONDS:-}"
    ROCSERVICE_MAX_RUN_HOURS: "${ROCSERVICE_MAX_RUN_HOURS:-}"
    ROCSERVICE_SHARD_SECONDS: "${ROCSERVICE_SHARD_SECONDS:-}"
    ROCSERVICE_ANALYSIS_THREADS: "${ROCSERVICE_ANALYSIS_THREADS:-}"
    ROCSERVICE_MAX_ANALYSIS_HOURS: "${ROCSERVICE_MAX_ANALYSIS_HOURS:-}"
    ROCSERVICE_MAX_ANALYSIS_GB: "${ROCSERVICE_MAX_ANALYSIS_GB:-}"
    ROCSERVICE_MAX_UNFINISHED_ANALYSES: "${ROCSERVICE_MAX_UNFINISHED_ANALYSES:-}"
    ROCSERVICE_REQUESTS_PER_MINUTE: "${ROCSERVICE_REQUESTS_PER_MINUTE:-}"
    ROCSERVICE_ANONYMOUS_REQUESTS_PER_MINUTE: "${ROCSERVICE_ANONYMOUS_REQUESTS_PER_MINUTE:-}"
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

services:
  migrate:
    <<: *rocservice
    command: python manage.py migrate --no-input
    restart: "no"
    healthcheck:
      disable: true
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: *rocservice
    command: >-
      gunicorn rocservice.wsgi --bind 0.0.0.0:8000 --preload --no-control-socket
      --worker-class gthread --workers 2 --threads 32 --forwarded-allow-ips ""
    ports:
      - 127.0.0.1:${ROCSERVICE_PORT:-8000}:8000

  worker-short:
    <<: *rocservice
    command: >-
      celery --quiet --app rocservice.celery worker --queues short --hostname short@%h
      --concurrency 2 --without-gossip --without-heartbeat --without-mingle

  # It yields the processor to the others: by its shares in Docker, and by `nice` without.
  worker-long:
    <<: *rocservice
    cpu_shares: 128
    command: >-
      nice celery --quiet --app rocservice.celery worker --queues long --hostname long@%h
      --concurrency 1 --without-gossip --without-heartbeat --without-mingle

  # The reconciler has a worker to itself, so that it runs however busy the others are.
  worker-control:
    <<: *rocservice
    command: >-
      celery --quiet --app rocservice.celery worker --queues control --hostname control@%h
      --concurrency 1 --without-gossip --without-heartbeat --without-mingle

  # Mail, webhooks and pulls mostly wait for other machines, so threads are enough.
  worker-outbound:
    <<: *rocservice
    command: >-
      celery --quiet --app rocservice.celery worker --queues outbound --hostname outbound@%h
      --pool threads --concurrency 8 --without-gossip --without-heartbeat --without-mingle

  beat:
    <<: *rocservice
    command: celery --quiet --app rocservice.celery beat

  postgres:
    <<: *confined
    image: postgres:15
    tmpfs: [/tmp, /var/run/postgresql]
    shm_size: 256mb
    stop_grace_period: 2m
    environment:
      POSTGRES_USER: rocservice
      POSTGRES_DB: rocservice
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    # The web takes up to 68 connections, and each worker process about 3.
    # A failed statement may hold patients' values: log none.
    command: >-
      postgres -c max_connections=300
      -c log_min_error_statement=panic -c log_error_verbosity=terse
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username rocservice
      interval: 2s
      retries: 30

  # Redis holds only wake-up calls and counts, all of which may be lost.
  redis:
    <<: *confined
    image: redis:7
    user: redis
    cap_drop: [ALL]
    command: redis-server --save "" --appendonly no
    healthcheck:
      test: redis-cli ping
      interval: 2s
      retries: 30

volumes:
  database:
