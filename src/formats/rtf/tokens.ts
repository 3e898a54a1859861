// Splits RTF into groups, control words and text (Rich Text Format Specification 1.9.1, "RTF Syntax").

export interface RtfHandler {
  openGroup(): void;
  /** Returns false when the document's own group has ended. */
  closeGroup(): boolean;
  /** A control symbol, such as `\~`, is a word of that one character. */
  word(name: string, parameter: number | undefined): void;
  /** One character for each byte, in the code page of the current font. */
  bytes(bytes: string): void;
}

const TOKEN = /([^\\{}\r\n\0]+)|\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|((?:\\'[\da-fA-F]{2}){1,4096})|\\([\s\S])|[{}]/g;

export function scanRtf(body: Buffer, handler: RtfHandler): void {
  const source = body.toString("latin1");
  const tokens = new RegExp(TOKEN);
  tokens.lastIndex = source.indexOf("{");
  for (let match = tokens.exec(source); match; match = tokens.exec(source)) {
    const [token, text, name, parameter, escapes, symbol] = match;
    if (text) handler.bytes(text);
    else if (name === "bin") tokens.lastIndex += Math.max(0, Number(parameter ?? 0));
    else if (name) handler.word(name, parameter === undefined ? undefined : Number(parameter));
    else if (escapes) handler.bytes(Buffer.from(escapes.replaceAll("\\'", ""), "hex").toString("latin1"));
    else if (symbol === "\\" || symbol === "{" || symbol === "}") handler.bytes(symbol);
    else if (symbol) handler.word(symbol === "\n" || symbol === "\r" ? "par" : symbol, undefined);
    else if (token === "{") handler.openGroup();
    else if (!handler.closeGroup()) return;
  }
}
