# Replicas behind a proxy, with Postgres, S3, Triplet and model workers. See docs/administrator/operations.md.
name: scribe

x-built: &built
  image: scribe
  pull_policy: build
  build: { context: .., dockerfile: deploy/Containerfile }
  init: true
  restart: unless-stopped

services:
  proxy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment:
      PUBLIC_URL: ${PUBLIC_URL:?}
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]

  scribe:
    <<: *built
    deploy: { replicas: 2 }
    stop_grace_period: 30s
    environment:
      SCRIBE_CONFIG: /etc/scribe.toml
      SCRIBE_PUBLIC_URL: ${PUBLIC_URL:?}
      SCRIBE_AUTH__SECRET_KEY: ${SECRET_KEY:?}
      SCRIBE_DATABASE__URL: postgres://scribe:${POSTGRES_PASSWORD:?}@postgres/scribe
      SCRIBE_BLOBS__S3__SECRET_ACCESS_KEY: ${S3_SECRET:?}
      SCRIBE_PROVIDERS__SCRIBE__API_KEY: ${WORKER_TOKEN:?}
      SCRIBE_PROVIDERS__TESSERACT__API_KEY: ${WORKER_TOKEN:?}
      SCRIBE_TRIPLET__TOKEN: ${TRIPLET_TOKEN:?}
    volumes: ["./scribe.toml:/etc/scribe.toml:ro"]
    healthcheck:
      test: [CMD, curl, -fsS, "http://127.0.0.1:8080/readyz"]
    depends_on:
      postgres: { condition: service_healthy }
      s3: { condition: service_healthy }

  worker:
    <<: *built
    deploy: { replicas: 2 }
    command: [worker, --listen, "0.0.0.0:8081"]
    environment:
      SCRIBE_WORKER_TOKEN: ${WORKER_TOKEN:?}
    volumes: ["models:/var/lib/scribe/models"]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: scribe
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, scribe]
      interval: 5s

  s3:
    image: chrislusf/seaweedfs
    restart: unless-stopped
    command:
      - server
      - -s3
      - -dir=/data
      - -master.telemetry=false
      - -volume.max=0
      # The filer and the volumes ask for no key, so other containers may reach only S3.
      - -ip=127.0.0.1
      - -s3.ip.bind=0.0.0.0
    # It waits 10 seconds before it closes its files, which is when Docker would kill it.
    stop_grace_period: 60s
    environment:
      AWS_ACCESS_KEY_ID: scribe
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?}
    volumes: ["blobs:/data"]
    healthcheck:
      # A folder of the filer is a bucket, so this also makes it. Without the rule, a write is answered before it is on disk.
      test:
        - CMD-SHELL
        - >-
          weed filer.copy /etc/hostname http://127.0.0.1:8888/buckets/scribe/ &&
          echo fs.configure -locationPrefix=/buckets/ -fsync -apply | weed shell -master=127.0.0.1:9333
      interval: 10s

  triplet:
    image: ${TRIPLET_IMAGE:?}
    restart: unless-stopped
    environment:
      PUBLIC_URL: ${PUBLIC_URL:?}
      TRIPLET_TOKEN: ${TRIPLET_TOKEN:?}
    volumes: ["./triplet.yaml:/etc/triplet/config.yaml:ro", "mirror:/var/lib/triplet/presentation"]

volumes:
  certificates:
  database:
  blobs:
  models:
  mirror:
