FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1

COPY requirements.txt /src/
RUN pip install --require-hashes -r /src/requirements.txt
COPY . /src
RUN pip install --no-deps /src && useradd --create-home rocservice

USER rocservice
WORKDIR /home/rocservice
COPY manage.py .

# Compile the kernels once, rather than in every container that starts.
RUN python -c "import stats_engine; stats_engine.warm_up()"

EXPOSE 8000
