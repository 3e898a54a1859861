import { PassThrough } from "node:stream";
import type { FastifyReply } from "fastify";

export const EVENT_STREAM = "text/event-stream";
/** A model may reason in silence for longer than a proxy waits. */
const HEARTBEAT_MS = 15_000;

/**
 * Sends a `text` event for each piece that `work` tells of, then an `answer` event with its result.
 * The stream opens with its first event, so that a refusal before then keeps its status.
 */
export async function streamAnswer(
  reply: FastifyReply,
  work: (onText: (text: string) => void) => Promise<object>,
): Promise<FastifyReply> {
  let events: PassThrough | undefined;
  const write = (lines: string): void => {
    if (events === undefined) {
      events = new PassThrough();
      // Without the header, nginx holds the events back until its buffer is full.
      reply.type(EVENT_STREAM).header("x-accel-buffering", "no").send(events);
    }
    events.write(`${lines}\n\n`);
  };
  const send = (name: string, data: object): void => write(`event: ${name}\ndata: ${JSON.stringify(data)}`);
  const heartbeat = setInterval(write, HEARTBEAT_MS, ":");
  try {
    send("answer", await work((text) => send("text", { text })));
  } catch (error) {
    // Once it is open, a stream that ends with no `answer` is how a client learns of a failure.
    if (events === undefined) throw error;
  } finally {
    clearInterval(heartbeat);
    events?.end();
  }
  return reply;
}
