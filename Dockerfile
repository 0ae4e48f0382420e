# docker build -t yeanay .
# docker run -p 127.0.0.1:8000:8000 -e YEANAY_API_KEY yeanay
FROM python:3.11-slim AS build
ARG MODEL=auto
COPY . /source
RUN python -m venv /opt/yeanay && /opt/yeanay/bin/pip install --no-cache-dir /source
# The mount keeps the downloads between builds, and out of the image.
RUN --mount=type=cache,target=/root/.cache /opt/yeanay/bin/yeanay export /opt/model --model "$MODEL"

FROM python:3.11-slim
COPY --from=build /opt /opt
RUN useradd --uid 10001 --create-home yeanay && install -d -o yeanay /data
USER 10001
ENV PATH=/opt/yeanay/bin:$PATH HF_HUB_OFFLINE=1
EXPOSE 8000
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/health'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["yeanay", "serve", "--host", "0.0.0.0", "--model", "/opt/model"]
