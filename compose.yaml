# Three workers, a search page and both engines, on one machine. See docs/cluster.md.
name: itsy

x-itsy: &itsy
  build: .
  init: true
  environment:
    ITSY_DB: postgres://itsy@postgres/itsy
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?choose a password for PostgreSQL}
    ITSY_OPENSEARCH: http://opensearch:9200
    ITSY_ADMIN_TOKEN:
  depends_on:
    postgres: { condition: service_healthy }
    opensearch: { condition: service_healthy }

services:
  # They end when the crawl does. With no sources they resume or refresh those that are known.
  worker:
    <<: *itsy
    command: crawl ${SOURCES:-}
    deploy: { replicas: 3 }
    stop_grace_period: 30s

  server:
    <<: *itsy
    # Only this machine reaches the port. Before that changes, give it an ITSY_ACCESS_TOKEN in place of --public.
    command: serve --host 0.0.0.0 --public
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["searches:/data"]
    restart: unless-stopped

  postgres:
    image: postgres:15
    command: postgres -c shared_buffers=1GB
    environment:
      POSTGRES_USER: itsy
      POSTGRES_PASSWORD: *password
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 256m
    restart: unless-stopped
    healthcheck:
      # While the image makes its database, a server is running that listens on no port.
      test: pg_isready --host 127.0.0.1 --username itsy
      interval: 2s
      start_period: 1m

  # It has no login, and so no published port.
  opensearch:
    image: opensearchproject/opensearch:3.5.0
    environment:
      discovery.type: single-node
      DISABLE_SECURITY_PLUGIN: "true"
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
    volumes: ["opensearch:/usr/share/opensearch/data"]
    restart: unless-stopped
    healthcheck:
      test: curl --fail --silent "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow"
      interval: 5s
      start_period: 3m

volumes:
  postgres:
  opensearch:
  searches:
