import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { packageFile } from "../../base/package.ts";
import { contentHash } from "../../document/content-hash.ts";
import type { App, Context } from "../context.ts";
import { iconOf } from "../views/layout.ts";

const read = (path: string): string => readFileSync(packageFile(path), "utf8");
const style = (name: string): string => read(`assets/${name}.css`);
const script = (name: string): string => read(`dist/client/${name}.js`);

export function addAssets(app: App, { settings }: Context): void {
  const widgetStyles = `:host { --brand: ${settings.color}; }\n${style("colors")}${style("widget")}`;
  const assets = [
    ["/assets/page.css", "text/css", style("colors") + style("page")],
    ["/assets/admin.css", "text/css", style("admin")],
    ...["page", "admin", "session", "connect"].map((name) => [`/assets/${name}.js`, "text/javascript", script(name)]),
    ["/assets/icon.svg", "image/svg+xml", iconOf(settings.color).toString()],
    // In a function, so that it leaves no name behind on the site that loads it.
    ["/widget.js", "text/javascript", `((STYLES) => {\n${script("widget")}})(${JSON.stringify(widgetStyles)});\n`],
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
