FROM node:22-bookworm-slim AS node

FROM python:3.11-slim-bookworm AS wheel
COPY --from=node /usr/local /usr/local
COPY . /source
RUN pip wheel --no-deps --wheel-dir /wheel /source

FROM python:3.11-slim-bookworm
# On a GPU, torch.compile builds its Triton kernels with a C compiler.
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev && rm -rf /var/lib/apt/lists/*
COPY requirements.lock /tmp/
COPY --from=wheel /wheel /tmp/wheel
RUN pip install --no-cache-dir --constraint /tmp/requirements.lock /tmp/wheel/*.whl \
    && useradd --create-home --uid 1000 foldlens \
    && install -d -o foldlens /data /atlases
USER foldlens
ENV FOLDLENS_HOME=/data HF_HOME=/data/huggingface
WORKDIR /atlases
ENTRYPOINT ["foldlens"]
