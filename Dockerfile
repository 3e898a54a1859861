# The full image has the compiler that better-sqlite3 needs when it cannot download its binary.
FROM node:20-bookworm AS build
WORKDIR /opt/itsy
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:20-bookworm-slim
COPY --from=build /opt/itsy/package.json /opt/itsy/LICENSE /opt/itsy/
COPY --from=build /opt/itsy/node_modules /opt/itsy/node_modules
COPY --from=build /opt/itsy/assets /opt/itsy/assets
COPY --from=build /opt/itsy/dist /opt/itsy/dist
COPY --from=build /opt/itsy/runtime /opt/itsy/runtime
RUN install -d -o node -g node /data
USER node
ENV XDG_CACHE_HOME=/data/cache
WORKDIR /data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["node", "/opt/itsy/dist/bin/itsy.cjs"]
CMD ["--help"]
