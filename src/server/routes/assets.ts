import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { packageFile } from "../../base/package.ts";
import { contentHash } from "../../document/content-hash.ts";
import { widgetScript } from "../../export/widget-script.ts";
import type { App, Context } from "../context.ts";
import { iconOf } from "../views/layout.ts";

const read = (path: string): string => readFileSync(packageFile(path), "utf8");
const style = (name: string): string => read(`assets/${name}.css`);
const script = (name: string): string => read(`dist/client/${name}.js`);

export function addAssets(app: App, { settings }: Context): void {
  const assets = [
    ["/assets/page.css", "text/css", style("colors") + style("page")],
    ["/assets/admin.css", "text/css", style("admin")],
    ...["page", "admin", "session", "connect"].map((name) => [`/assets/${name}.js`, "text/javascript", script(name)]),
    ["/assets/icon.svg", "image/svg+xml", iconOf(settings.color).toString()],
    ["/widget.js", "text/javascript", widgetScript("server", settings)],
  ];
  for (const [path, type, body] of assets) {
    const packed = gzipSync(body, { level: 9 });
    const etag = `W/"${contentHash(body)}"`;
    app.get(path, { config: { audience: "free" } }, async ({ headers }, reply) => {
      reply
        .type(`${type}; charset=utf-8`)
        .headers({ etag, "cache-control": "public, max-age=300", "cross-origin-resource-policy": "cross-origin" });
      reply.header("vary", [reply.getHeader("vary") ?? [], "Accept-Encoding"].flat().join(", "));
      if (headers["if-none-match"] === etag) return reply.code(304).send();
      return /\bgzip\b(?!;q=0(?:,|$))/.test(headers["accept-encoding"] ?? "")
        ? reply.header("content-encoding", "gzip").send(packed)
        : body;
    });
  }
}
