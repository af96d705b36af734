# Unbuilt: this file has not been run on a container engine.
# The image has no embedded model, so give it a model endpoint (see .env.example).
FROM python:3.15-slim AS build
RUN pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/opt/staffdesk UV_COMPILE_BYTECODE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /source
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-default-groups --extra postgres --extra mysql --no-install-project
COPY README.md LICENSE ./
COPY staffdesk staffdesk
RUN uv sync --frozen --no-default-groups --extra postgres --extra mysql --no-editable

FROM python:3.15-slim
RUN useradd --uid 10001 staffdesk && install -d -m 700 -o staffdesk /data
COPY --from=build /opt/staffdesk /opt/staffdesk
ENV PATH=/opt/staffdesk/bin:$PATH STAFFDESK_HOME=/data
USER staffdesk
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health')"]
ENTRYPOINT ["staffdesk"]
CMD ["serve", "--host", "0.0.0.0"]
