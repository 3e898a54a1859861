import { startWidget } from "../start.ts";
import { StaticBackend } from "../static-backend.ts";

startWidget((tag, signal) => new StaticBackend(tag.url, signal));
