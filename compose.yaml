# Unbuilt: this file has not been run on a container engine.
#
#   cp .env.example .env        # then set POSTGRES_PASSWORD and a model endpoint
#   docker compose up --detach
#   docker compose exec staffdesk staffdesk doctor
services:
  staffdesk:
    build: .
    env_file: .env
    environment:
      STAFFDESK_HOME: /data
      STAFFDESK_DATABASE_URL: postgresql://staffdesk@database/staffdesk
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set it in .env} # outside the URL, it needs no escaping
    ports:
      - 127.0.0.1:8000:8000 # for a reverse proxy with TLS on this host
    volumes:
      - home:/data # the generated key and company.toml
    depends_on:
      database:
        condition: service_healthy
    stop_grace_period: 60s # running answers may finish
    restart: unless-stopped

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: staffdesk
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes:
      - records:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=staffdesk]
      interval: 5s
      retries: 24
    restart: unless-stopped

volumes:
  home:
  records:
