import { z } from "zod";
import type { App, Context } from "../context.ts";
import { refusals } from "./schemas.ts";

export function addConfigStatus(app: App, { reloader }: Context): void {
  app.decorate("configStatus", () => reloader.status);
  const schema = {
    operationId: "config",
    summary: "Whether itsy.toml is in force, and which of its keys need a restart",
    tags: ["admin"],
    security: [{ token: [] }],
    response: { "2xx": z.unknown(), ...refusals },
  };
  app.get("/api/admin/config", { config: { audience: "owner" }, schema }, async () => reloader.status);
}
