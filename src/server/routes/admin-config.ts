import type { App, Context } from "../context.ts";
import { ownerRoute } from "./schemas.ts";

export function addConfigStatus(app: App, { reloader }: Context): void {
  app.decorate("configStatus", () => reloader.status);
  const status = ownerRoute("config", "Whether itsy.toml is in force, and which of its keys need a restart", {});
  app.get("/api/admin/config", status, async () => reloader.status);
}
