import type { Block } from "../../document/document.ts";
import { manyLines } from "../../document/plain-text.ts";
import type { DocumentFile, Reading } from "../reading.ts";
import { decodeText } from "./decode.ts";
import { piecesOf } from "./pieces.ts";

export function readCode(file: DocumentFile): Reading {
  const blocks = Array.from(piecesOf(decodeText(file)), (piece): Block => ({ kind: "code", text: manyLines(piece) }));
  return { blocks: blocks.filter(({ text }) => text !== "") };
}
