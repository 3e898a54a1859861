// What the server says of itself, to programs, browsers and robots.

import swagger from "@fastify/swagger";
import { jsonSchemaTransform } from "fastify-type-provider-zod";
import { packageVersion } from "../../base/package.ts";
import { shorten } from "../../document/plain-text.ts";
import { type App, baseUrlOf, type Context } from "../context.ts";
import { html } from "../views/html.ts";

/** OpenSearch 1.1 allows no longer a short name. */
const MAX_SHORT_NAME = 16;

/** Must come before the routes that it is to describe. */
export async function addDescriptions(app: App, { settings }: Context): Promise<void> {
  await app.register(swagger, {
    openapi: {
      openapi: "3.1.0",
      info: { title: settings.title, version: packageVersion() },
      components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
      security: settings.isPrivate ? [{ token: [] }] : [],
    },
    transform: (route) =>
      jsonSchemaTransform({ ...route, schema: { ...route.schema, hide: !route.schema?.operationId } }),
  });

  app.get("/openapi.json", async (request) => ({
    ...app.swagger(),
    servers: [{ url: baseUrlOf(settings, request).slice(0, -1) }],
  }));

  app.get("/opensearch.xml", async (request, reply) => {
    const base = baseUrlOf(settings, request);
    reply.type("application/opensearchdescription+xml; charset=utf-8");
    return html`<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>${shorten(settings.title, MAX_SHORT_NAME)}</ShortName>
  <Description>${settings.title}</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image type="image/svg+xml">${base}assets/icon.svg</Image>
  <Url type="text/html" template="${base}?q={searchTerms}"/>
  <Url type="application/x-suggestions+json" template="${base}opensearch.json?q={searchTerms}"/>
</OpenSearchDescription>
`.toString();
  });

  // Results are endless, and a crawler's searches are nobody's.
  app.get("/robots.txt", { config: { audience: "free" } }, async () => "User-agent: *\nDisallow: /\n");
}
