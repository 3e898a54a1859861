// Given to `node --import`, this appends each route that the process's server adds to the file at ROUTE_LIST.
import { subscribe } from "node:diagnostics_channel";
import { appendFileSync } from "node:fs";

subscribe("fastify.initialization", ({ fastify }) => {
  fastify.addHook("onRoute", ({ method, url }) => {
    for (const one of [method].flat()) appendFileSync(process.env.ROUTE_LIST, `${one} ${url}\n`);
  });
});
