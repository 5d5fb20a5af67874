# From the checkout: docker build -f deployments/Dockerfile -t eigen-ray .
FROM python:3.12-slim

# KubeRay's probes call wget.
RUN apt-get update && apt-get install -y --no-install-recommends wget && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml constraints.txt README.md LICENSE /source/
COPY eigen_ray /source/eigen_ray
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source && rm -r /source

# Without this file, a Ray head asks cloud metadata addresses where it is.
RUN useradd --create-home --uid 1000 ray && echo '{}' > /home/ray/ray_bootstrap_config.yaml
USER 1000
WORKDIR /home/ray
ENV RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=disabled ORT_DISABLE_TELEMETRY=1

# docker run -p 8000:8000 --shm-size 2g -e EIGEN_RAY_API_KEY -v $PWD/model:/model:ro eigen-ray
EXPOSE 8000
CMD ["eigen-ray", "serve", "/model", "--host", "0.0.0.0"]
