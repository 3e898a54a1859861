import { UnreadableDocumentError } from "../../document/document.ts";
import { messageIn, readInternetMessage } from "./internet-message.ts";
import { fromMapi } from "./mapi.ts";
import type { Message } from "./message.ts";
import { parseOutlookMessage } from "./outlook.ts";
import { isTnef, parseTnef } from "./tnef.ts";

const COMPOUND_FILE = "d0cf11e0";

/** The first bytes decide, as many programs besides Outlook name their messages `.msg`. */
export async function parseMessage(file: Buffer): Promise<Message> {
  if (isTnef(file)) return fromMapi(parseTnef(file));
  if (file.toString("hex", 0, 4) === COMPOUND_FILE) return fromMapi(parseOutlookMessage(file));
  const message = messageIn(file);
  if (message === null) throw new UnreadableDocumentError("unreadable", "it is no message: it has no mail headers");
  return readInternetMessage(message);
}
