FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1

# For figures and reports, whose names may be in any script.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends fonts-liberation fonts-noto-cjk fonts-noto-core \
    && rm -r /var/lib/apt/lists/*

COPY requirements.txt /src/
RUN pip install --require-hashes -r /src/requirements.txt
COPY . /src
RUN pip install --no-deps /src && useradd --create-home --uid 1000 rocservice

# By number, so that an orchestrator can tell that it is not root.
USER 1000
WORKDIR /home/rocservice
COPY manage.py .

# Compile the kernels once, rather than in every container that starts.
RUN python -c "import stats_engine; stats_engine.warm_up()"

EXPOSE 8000

# On another kind of processor than the builder's, the first start compiles the kernels again.
HEALTHCHECK --interval=15s --timeout=10s --start-period=3m \
    CMD ["python", "-m", "rocservice.healthcheck", "127.0.0.1:8000"]
