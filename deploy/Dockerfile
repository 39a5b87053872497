# From the top of the repository: docker build -f deploy/Dockerfile -t intent-anchors .
FROM python:3.12-slim-bookworm AS build
WORKDIR /source
COPY pyproject.toml README.md deploy/constraints.txt ./
COPY anchors anchors
COPY bot bot
COPY deploy/slack deploy/slack
COPY intents intents
COPY migrations migrations
RUN python -m venv /opt/anchors \
    && /opt/anchors/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.12-slim-bookworm
# Debian's mirrors drop superseded versions, so pinning them would break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git openssh-client tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /var/lib/anchors anchors \
    && install --directory --owner anchors --group anchors --mode 700 /var/lib/anchors
COPY --from=build /opt/anchors /opt/anchors
ENV PATH=/opt/anchors/bin:$PATH \
    ANCHORS_CONFIG=/etc/anchors/anchors.toml \
    ANCHORS_DATA_DIRECTORY=/var/lib/anchors \
    ANCHORS_HTTP__HOST=0.0.0.0 \
    ANCHORS_LOG_FORMAT=json
USER 10001:10001
WORKDIR /var/lib/anchors
VOLUME /var/lib/anchors
EXPOSE 8377
HEALTHCHECK --start-period=60s CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.getenv('ANCHORS_HTTP__PORT', 8377))); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
# tini reaps the helpers that git leaves behind.
ENTRYPOINT ["tini", "--", "anchors"]
CMD ["serve"]
