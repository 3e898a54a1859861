/** A snippet inflates a whole block, so a log or a program must not be one. */
const PIECE_LENGTH = 8192;

/** Cuts a long text at blank lines, or else at the ends of lines, or else at spaces. */
export function* piecesOf(text: string): Generator<string> {
  let start = 0;
  for (let from = PIECE_LENGTH; from + PIECE_LENGTH < text.length; from += PIECE_LENGTH) {
    const window = text.slice(from, from + PIECE_LENGTH);
    const cut = ["\n\n", "\n", " "].map((gap) => window.indexOf(gap)).find((index) => index >= 0);
    if (cut === undefined) continue;
    yield text.slice(start, from + cut);
    from += cut;
    start = from + 1;
  }
  yield text.slice(start);
}
