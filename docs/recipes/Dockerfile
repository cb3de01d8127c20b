# In a clone of rankcheck: docker build --file docs/recipes/Dockerfile --tag registry.example.com/rankcheck:0.2.0 .
FROM python:3.12-slim
WORKDIR /rankcheck
COPY pyproject.toml README.md LICENSE ./
COPY src src
COPY fixtures fixtures
RUN pip install --no-cache-dir .
USER 1000
ENTRYPOINT ["rankcheck"]
