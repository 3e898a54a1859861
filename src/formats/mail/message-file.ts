import { UnreadableDocumentError } from "../../document/document.ts";
import { messageIn, readInternetMessage } from "./internet-message.ts";
import { fromMapi } from "./mapi.ts";
import type { Message } from "./message.ts";
import { isTnef, parseTnef } from "./tnef.ts";

export async function parseMessage(file: Buffer): Promise<Message> {
  if (isTnef(file)) return fromMapi(parseTnef(file));
  const message = messageIn(file);
  if (message === null) throw new UnreadableDocumentError("unreadable", "it is no message: it has no mail headers");
  return readInternetMessage(message);
}
