FROM node:24-slim AS base
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/*

# Both majors, since a Template chooses one with helm.version.
FROM base AS helm
ARG HELM_VERSIONS="3.19.0 4.2.0"
RUN apt-get update && apt-get install -y --no-install-recommends curl
WORKDIR /download
RUN set -eu; mkdir /helm; arch=$(dpkg --print-architecture); \
  for version in $HELM_VERSIONS; do \
    archive=helm-v$version-linux-$arch.tar.gz; \
    curl -fsSL -O "https://get.helm.sh/$archive" -O "https://get.helm.sh/$archive.sha256sum"; \
    sha256sum --check "$archive.sha256sum"; \
    tar -xzf "$archive"; \
    install "linux-$arch/helm" "/helm/helm${version%%.*}"; \
  done

FROM base AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY tsconfig.json ./
COPY scripts scripts
COPY src src
RUN npm run build
RUN npm ci --omit=dev --ignore-scripts

FROM base
COPY --from=helm /helm/ /usr/local/bin/
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY schemas schemas
COPY package.json LICENSE ./
ENV NODE_ENV=production
USER 65532:65532
ENTRYPOINT ["node", "/app/dist/cli/main.js"]
CMD ["run"]
