import rateLimit from "@fastify/rate-limit";
import type { FastifyReply, FastifyRequest } from "fastify";
import { type App, Refusal } from "../context.ts";
import type { Settings } from "../settings.ts";

export type RateCheck = (request: FastifyRequest, reply: FastifyReply) => Promise<void>;

/** A limit for each client. `what` names the things that it counts. */
export function rateCheck(app: App, perMinute: number, what: string): RateCheck {
  const count = app.createRateLimit({ max: perMinute, timeWindow: 60_000 });
  return async (request, reply) => {
    const limit = await count(request);
    if (limit.isAllowed || !limit.isExceeded) return;
    reply.header("retry-after", limit.ttlInSeconds);
    throw new Refusal(
      429,
      `the rate limit of ${perMinute} ${what} a minute is reached; try again in ${limit.ttlInSeconds} s`,
    );
  };
}

export async function limitRate(app: App, settings: Settings): Promise<void> {
  await app.register(rateLimit, { global: false });
  if (settings.rateLimit === 0) return;
  const check = rateCheck(app, settings.rateLimit, "requests");
  app.addHook("onRequest", async (request, reply) => {
    if (request.routeOptions.config.audience !== "free") await check(request, reply);
  });
}
