import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { pipeline } from "node:stream";
import { DecodeStream } from "encoding-sniffer";
import { messageOf } from "../base/errors.ts";
import { encodingOfFile } from "../extract/decode.ts";
import { type KeyedDocument, readRecord } from "./record.ts";

export type Line = { number: number } & (KeyedDocument | { problem: string });

/** Streams a JSON Lines file. A line that is no record, or is longer than `maxLength`, is reported and passed over. */
export async function* readJsonLines(path: string, maxLength: number): AsyncGenerator<Line> {
  // A named pipe can be read only once.
  const encoding = (await stat(path)).isFile() ? await encodingOfFile(path, "utf-8") : "utf-8";
  const text: AsyncIterable<string> = pipeline(
    createReadStream(path),
    new DecodeStream({ transportLayerEncodingLabel: encoding }),
    () => {},
  );
  let number = 0;
  let line = "";
  const finish = (): Line[] => {
    const [done, whole] = [++number, line];
    line = "";
    if (whole.length > maxLength)
      return [{ number: done, problem: `it is longer than ${maxLength} characters; --max-bytes allows more` }];
    return whole.trim() === "" ? [] : [parseLine(whole.trim(), done)];
  };
  let endedInReturn = false;
  for await (const chunk of text) {
    const pieces = chunk.slice(endedInReturn && chunk.startsWith("\n") ? 1 : 0).split(/\r\n?|\n/);
    endedInReturn = chunk.endsWith("\r");
    for (const [i, piece] of pieces.entries()) {
      if (i > 0) yield* finish();
      if (line.length <= maxLength) line += piece;
    }
  }
  yield* finish();
}

function parseLine(line: string, number: number): Line {
  try {
    return { number, ...readRecord(JSON.parse(line)) };
  } catch (error) {
    return {
      number,
      problem:
        error instanceof SyntaxError ? "it is not valid JSON, with one whole object on the line" : messageOf(error),
    };
  }
}
