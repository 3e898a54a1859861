import { ServerBackend } from "../server-backend.ts";
import { startWidget } from "../start.ts";

startWidget((tag, signal) => new ServerBackend(tag, signal));
