// The child process that holds one `OnnxSession`.

import { messageOf } from "../base/errors.ts";
import { OnnxSession, type SessionSetup } from "./session.ts";

/** With a question the texts are scored, and without one they are embedded. */
export interface SessionJob {
  texts: readonly string[];
  question?: string;
}

export type SessionReply = { outputs: (Float32Array | number)[] } | { error: string };

let session: Promise<OnnxSession> | undefined;

async function answer({ setup, texts, question }: SessionJob & { setup: SessionSetup }): Promise<SessionReply> {
  try {
    session ??= OnnxSession.open(setup);
    const model = await session;
    const outputs = [];
    for (const text of texts)
      outputs.push(await (question === undefined ? model.embed(text) : model.score(question, text)));
    return { outputs };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

process.on("message", async (job: Parameters<typeof answer>[0]) => process.send?.(await answer(job), () => {}));
// Ctrl-C reaches the whole process group. The parent decides when this one ends.
process.on("SIGINT", () => {});
process.on("disconnect", () => process.exit());
