# The stream worker: no models and no PyTorch. Build from the repository's root.
FROM python:3.12-slim-bookworm AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY agent agent
COPY training training
COPY model_repo model_repo
COPY deploy/prometheus/rules.yml deploy/prometheus/
RUN python -m venv /opt/feedwarden \
 && /opt/feedwarden/bin/pip install --no-cache-dir --constraint constraints.txt . \
 && rm -r /opt/feedwarden/lib/python3*/site-packages/feedwarden/model_repo

FROM python:3.12-slim-bookworm
COPY --from=build /opt/feedwarden /opt/feedwarden
ENV PATH=/opt/feedwarden/bin:$PATH \
    FEEDWARDEN_CACHE=/tmp/feedwarden \
    FEEDWARDEN_WORKER_HOST=0.0.0.0
USER 10001:10001
EXPOSE 9464
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:9464/healthz')"]
ENTRYPOINT ["feedwarden"]
CMD ["run"]
