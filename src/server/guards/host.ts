import { isIP } from "node:net";
import { hostname as machineName } from "node:os";
import { isLoopback } from "../../url/address.ts";
import { type App, Refusal } from "../context.ts";
import type { Settings } from "../settings.ts";

/** Any web page can point its own name at this machine, and then read what answers to it. So only known names do. */
export function checkHost(app: App, { host, publicUrl, allowHost }: Settings): void {
  const isExposed = !isLoopback(host);
  const names = new Set(
    [host, ...allowHost, publicUrl?.hostname ?? host, isExposed ? machineName() : host].map((name) =>
      name.toLowerCase(),
    ),
  );
  app.addHook("onRequest", async ({ headers }) => {
    const [, name = ""] = /^([\w.-]+?|\[[\da-f:.]+\])\.?(?::\d{1,5})?$/.exec(headers.host?.toLowerCase() ?? "") ?? [];
    const isAddress = isIP(name.replace(/^\[|\]$/g, "")) !== 0;
    if (names.has(name) || isLoopback(name) || (isExposed && isAddress)) return;
    throw new Refusal(
      403,
      `this server does not answer to the host "${name}"; its owner can name it with --public-url or --allow-host`,
    );
  });
}
