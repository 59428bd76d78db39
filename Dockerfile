FROM python:3.11-slim AS build
RUN pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/opt/velha UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
WORKDIR /source
# Dependencies first, so that a change to the code does not fetch them again.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --extra cluster --no-install-project
COPY . .
RUN uv sync --frozen --no-dev --extra cluster --no-editable

FROM python:3.11-slim
# For a link, by VELHA_TUNNEL.
RUN apt-get update && apt-get install -y --no-install-recommends openssh-client \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 velha && install -d -o velha -g velha -m 700 /data
COPY --from=build /opt/velha /opt/velha
COPY deploy/healthcheck.py /opt/velha/
# A container's multicast reaches nobody, and would announce an address that only it has.
ENV PATH=/opt/velha/bin:$PATH VELHA_DATA=/data VELHA_DISCOVERY=0
USER 10001
VOLUME /data
EXPOSE 7333
HEALTHCHECK --interval=5s --timeout=4s --start-period=30s CMD ["python", "/opt/velha/healthcheck.py"]
CMD ["velha", "serve"]
