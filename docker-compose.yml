# A lab's server. docs/deployment.md says how to make the .env file that it needs.
x-foldlens: &foldlens
  build: .
  init: true
  restart: unless-stopped
  environment:
    FOLDLENS_DATABASE_URL: postgresql://foldlens:${POSTGRES_PASSWORD:?Set it in .env}@postgres/foldlens
    FOLDLENS_BROKER_URL: redis://:${REDIS_PASSWORD:?Set it in .env}@redis:6379/0
    FOLDLENS_TOKEN: ${FOLDLENS_TOKEN:?Set it in .env}
    FOLDLENS_HOSTS: ${FOLDLENS_HOSTS:-}
    FOLDLENS_PUBLIC_SUBMISSIONS: ${FOLDLENS_PUBLIC_SUBMISSIONS:-false}
    FOLDLENS_LOG_LEVEL: info
    FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-127.0.0.1}
  volumes:
    - data:/data
    - atlases:/atlases
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

x-worker-health: &worker-health
  test: ["CMD-SHELL", "find /tmp/alive -mmin -1 | grep -q ."]
  interval: 30s
  start_period: 60s

services:
  migrate:
    <<: *foldlens
    command: migrate
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  api:
    <<: *foldlens
    command: serve --host 0.0.0.0 --port 8000 --no-browser ${ATLASES:-}
    ports:
      - ${PUBLISH:-127.0.0.1:8000}:8000
    healthcheck:
      test: ["CMD", "python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/api/health')"]
      interval: 30s
      start_period: 30s

  worker:
    <<: *foldlens
    command: worker --device cpu --alive-file /tmp/alive ${ATLASES:-}
    healthcheck: *worker-health

  gpu-worker:
    <<: *foldlens
    profiles: [gpu]
    command: worker --device cuda --alive-file /tmp/alive ${ATLASES:-}
    healthcheck: *worker-health
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: 1, capabilities: [gpu] }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: foldlens
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes:
      - catalog:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "foldlens"]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    # It only wakes workers, so it has nothing to keep.
    command: ["redis-server", "--save", "", "--requirepass", "${REDIS_PASSWORD:?Set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?Set it in .env}
    healthcheck:
      test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]
      interval: 5s

volumes:
  atlases:
  catalog:
  data:
