import type { FastifyReply, FastifyRequest } from "fastify";

/** The most wanted first. What is no language tag is passed over, as a visitor cannot mend their browser's header. */
export function acceptedLanguages({ headers }: FastifyRequest): string[] {
  const header = headers["accept-language"];
  if (header === undefined) return [];
  const ranges = header.matchAll(/(?:^|,)\s*([a-z]{2,3}(?:-[a-z\d]{1,8})*)\s*(?:;\s*q=([\d.]+)\s*)?(?=,|$)/gi);
  const wanted = Array.from(ranges, ([, tag, quality = "1"]) => ({ tag, quality: Number(quality) }));
  return wanted
    .filter(({ quality }) => quality > 0)
    .sort((a, b) => b.quality - a.quality)
    .map(({ tag }) => tag);
}

/** Tells caches that a reader of another language gets another response. */
export function varyByLanguage(reply: FastifyReply): FastifyReply {
  const varies = [reply.getHeader("vary") ?? []].flat();
  return String(varies).includes("Accept-Language")
    ? reply
    : reply.header("vary", [...varies, "Accept-Language"].join(", "));
}
