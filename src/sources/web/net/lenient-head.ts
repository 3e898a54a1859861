// undici refuses malformed response heads that browsers accept. This mends them before it sees them.
import type { Socket } from "node:net";
import { buildConnector, type Dispatcher, Pool } from "undici";
import { FetchFailure } from "./failure.ts";

/** A longer head is passed on as it is, and fails as too large. */
const MAX_HEAD_LENGTH = 256 * 1024;
const HEAD_END = /\n\r?\n/;
const STATUS_LINE = /^\s*HTTP\/(1\.0)?\S*\s+(\d{3})(?!\d)/i;
const FIELD = /^([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)$/s;

/** The response's head broke the rules of HTTP, and may be read leniently. */
export class MalformedHttpHead extends FetchFailure {}

/**
 * A pool that mends the first response of each connection. Send each request with `reset`: where a malformed response
 * ends is in doubt, so what follows it must never be taken for the answer to another request.
 */
export function lenientPool(origin: string | URL, options: Pool.Options): Dispatcher {
  const connect = typeof options.connect === "function" ? options.connect : buildConnector(options.connect);
  return new Pool(origin, {
    ...options,
    connect: (target, callback) =>
      connect(target, (...result) => {
        if (result[1]) mendHeadOn(result[1]);
        callback(...result);
      }),
  });
}

/** Holds back what the socket receives until the head is whole. */
function mendHeadOn(socket: Socket): void {
  const push = socket.push.bind(socket);
  let held = "";
  socket.push = (chunk: Buffer | null): boolean => {
    held += chunk?.toString("latin1") ?? "";
    for (let end = HEAD_END.exec(held); end && socket.push !== push; end = HEAD_END.exec(held)) {
      const head = mendHead(held.slice(0, end.index));
      held = held.slice(end.index + end[0].length);
      // An interim response, such as 103 Early Hints, has another head after it.
      if (!/^HTTP\S+ 1/.test(head)) socket.push = push;
      push(Buffer.from(head, "latin1"));
    }
    if (chunk === null || held.length > MAX_HEAD_LENGTH) socket.push = push;
    if (socket.push !== push) return true;
    const wantsMore = push(Buffer.from(held, "latin1"));
    return chunk === null ? push(null) : wantsMore;
  };
}

/** Drops the lines that are no fields. Lengths that contradict each other stay, and fail as they do in browsers. */
function mendHead(head: string): string {
  const [statusLine, ...lines] = head
    .trimStart()
    .replace(/\r?\n[ \t]+/g, " ")
    .split("\n");
  const [, version = "1.1", status] = STATUS_LINE.exec(statusLine) ?? [];
  if (status === undefined) return `${head}\r\n\r\n`;
  const fields: string[] = [];
  const lengths = new Set<string>();
  let isChunked = false;
  for (const line of lines) {
    const [, name, raw] = FIELD.exec(line) ?? [];
    if (name === undefined) continue;
    const value = raw.replace(/[^ -~\x80-\xff]/g, " ");
    if (/^transfer-encoding$/i.test(name)) isChunked ||= /chunked/i.test(value);
    else if (!/^content-length$/i.test(name)) fields.push(`${name}:${value}`);
    else for (const length of value.split(",")) if (/^\d+$/.test(length.trim())) lengths.add(length.trim());
  }
  const framing = isChunked
    ? ["Transfer-Encoding: chunked"]
    : [...lengths].map((length) => `Content-Length: ${length}`);
  return [`HTTP/${version} ${status} `, ...fields, ...framing, "", ""].join("\r\n");
}
