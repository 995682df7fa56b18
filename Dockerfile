# Two images: `serving`, the default, has no torch; `training` adds torch and Dask.
# docs/reference/docker.md describes the build arguments.

ARG BASE_IMAGE=python:3.11-slim-bookworm
ARG BUILD_IMAGE=${BASE_IMAGE}

FROM ${BUILD_IMAGE} AS environment
ENV PATH=/opt/rgnn/bin:$PATH PIP_CONSTRAINT=/source/constraints.txt PIP_NO_CACHE_DIR=1
WORKDIR /source
COPY pyproject.toml constraints.txt ./
RUN python -m venv /opt/rgnn && touch README.md

# The libraries are installed for a project without code, so a change of code reuses their layer.
FROM environment AS serving-libraries
RUN pip install . && pip uninstall --yes rgnn \
    && find /opt/rgnn -name '*.dist-info' -prune -o -name tests -prune -exec rm -r {} +

FROM serving-libraries AS training-libraries
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN pip install --no-deps ${TORCH_INDEX:+--index-url "$TORCH_INDEX"} torch \
    && pip install '.[train,cluster]' && pip uninstall --yes rgnn \
    && find /opt/rgnn -name '*.dist-info' -prune -o -name tests -prune -exec rm -r {} + \
    && cd /opt/rgnn/lib/python*/site-packages/torch && rm -rf include test bin/test_* bin/protoc*

FROM environment AS wheel
COPY README.md ./
COPY core core
COPY training training
COPY service service
COPY cli cli
RUN pip install --no-deps --root /installed --no-warn-script-location .

FROM ${BASE_IMAGE} AS runtime
# Python's images leave out the standard library's bytecode, and the user cannot write it.
RUN python -m compileall -q -x 'site-packages|/test|idlelib|lib2to3' \
        "$(python -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')" \
    && useradd --uid 10001 --no-log-init --no-create-home --home-dir /tmp rgnn \
    && install --directory --owner rgnn --group rgnn /app /app/artifacts
# Libraries keep their caches in the home folder, and the root may be read-only.
ENV PATH=/opt/rgnn/bin:$PATH HOME=/tmp
WORKDIR /app
USER 10001
ENTRYPOINT ["rgnn"]

FROM runtime AS training
COPY --from=training-libraries /opt/rgnn /opt/rgnn
COPY --from=wheel /installed/opt/rgnn /opt/rgnn
CMD ["train", "--every", "24h"]

FROM runtime AS serving
COPY --from=serving-libraries /opt/rgnn /opt/rgnn
COPY --from=wheel /installed/opt/rgnn /opt/rgnn
# On this address the service starts only if RGNN_API_KEY is set.
ENV RGNN_HOST=0.0.0.0 RGNN_PORT=8000
EXPOSE 8000
# Liveness, not readiness: before the first model the service is healthy, and takes reviews.
# Like the service, it ignores the tcp:// address that Kubernetes may put in RGNN_PORT.
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["python", "-c", \
    "import http.client, os; port = os.environ['RGNN_PORT']; c = http.client.HTTPConnection('127.0.0.1', 8000 if '://' in port else int(port)); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
CMD ["serve"]
