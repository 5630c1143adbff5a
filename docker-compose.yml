name: rocservice

x-rocservice: &rocservice
  build: .
  init: true
  restart: unless-stopped
  environment:
    ROCSERVICE_DATABASE_URL: postgres://rocservice:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/rocservice
    ROCSERVICE_BROKER_URL: redis://redis:6379/0
    ROCSERVICE_SECRET_KEY: ${ROCSERVICE_SECRET_KEY:?set it in .env}
    ROCSERVICE_ALLOWED_HOSTS: ${ROCSERVICE_ALLOWED_HOSTS:-localhost,127.0.0.1}
    ROCSERVICE_TOKEN_DAYS: ${ROCSERVICE_TOKEN_DAYS:-90}
    ROCSERVICE_LEASE_SECONDS: ${ROCSERVICE_LEASE_SECONDS:-30}
    ROCSERVICE_MAX_RUN_HOURS: ${ROCSERVICE_MAX_RUN_HOURS:-24}
    ROCSERVICE_MAX_ANALYSIS_HOURS: ${ROCSERVICE_MAX_ANALYSIS_HOURS:-24}
    ROCSERVICE_MAX_ANALYSIS_GB: ${ROCSERVICE_MAX_ANALYSIS_GB:-4}
    ROCSERVICE_MAX_UNFINISHED_ANALYSES: ${ROCSERVICE_MAX_UNFINISHED_ANALYSES:-10000}
    ROCSERVICE_REQUESTS_PER_MINUTE: ${ROCSERVICE_REQUESTS_PER_MINUTE:-60000}
    ROCSERVICE_ANONYMOUS_REQUESTS_PER_MINUTE: ${ROCSERVICE_ANONYMOUS_REQUESTS_PER_MINUTE:-600}
    ROCSERVICE_ANALYSIS_THREADS: ${ROCSERVICE_ANALYSIS_THREADS:-0}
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
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: *rocservice
    command: >-
      gunicorn rocservice.wsgi --bind 0.0.0.0:8000 --preload --no-control-socket
      --worker-class gthread --workers 2 --threads 32
    ports:
      - 127.0.0.1:${ROCSERVICE_PORT:-8000}:8000

  worker-short:
    <<: *rocservice
    command: >-
      celery --app rocservice.celery worker --queues short --hostname short@%h --concurrency 2
      --without-gossip --without-heartbeat --without-mingle

  worker-long:
    <<: *rocservice
    command: >-
      celery --app rocservice.celery worker --queues long --hostname long@%h --concurrency 1
      --without-gossip --without-heartbeat --without-mingle

  # The reconciler has a worker to itself, so that it runs however busy the others are.
  worker-control:
    <<: *rocservice
    command: >-
      celery --app rocservice.celery worker --queues control --hostname control@%h --concurrency 1
      --without-gossip --without-heartbeat --without-mingle

  beat:
    <<: *rocservice
    command: celery --app rocservice.celery beat

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: rocservice
      POSTGRES_DB: rocservice
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    # Each web thread keeps a connection. A failed statement may hold patients' values: log none.
    command: >-
      postgres -c max_connections=200
      -c log_min_error_statement=panic -c log_error_verbosity=terse
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username rocservice
      interval: 2s
      retries: 30

  # Redis holds only ids, which the reconciler sends again if they are lost.
  redis:
    image: redis:7
    restart: unless-stopped
    command: redis-server --save "" --appendonly no
    healthcheck:
      test: redis-cli ping
      interval: 2s
      retries: 30

volumes:
  database:
