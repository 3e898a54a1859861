import type { Block } from "../../document/document.ts";

/** One message, whether it came as MIME, as Outlook's file or as `winmail.dat`. */
export interface Message {
  subject: string;
  /** Each of these is as a mail program shows it: `Ann Lee <ann@example.com>, bob@example.com`. */
  from: string;
  to: string;
  cc: string;
  bcc: string;
  date: number | null;
  /** The parts of its body, in order. Each numbers its own tables. */
  body: Block[][];
  attachments: Attachment[];
}

export interface AttachedFile {
  /** It may be empty, and so may the media type. */
  name: string;
  mediaType: string;
  charset?: string;
  content: Buffer;
}

/** A message that Outlook has stored as a part of another. It is read only if it lies within the limits. */
interface EmbeddedMessage {
  name: string;
  read(): Message;
}

export type Attachment = AttachedFile | EmbeddedMessage;
