/**
 * Whether `text` is `pieces` with anything between them. With `anchored` false, anything may follow too.
 * Taking each piece at its first place is never wrong, so there is no backtracking: the text is passed over once.
 */
export function matchesPieces(text: string, pieces: readonly string[], anchored: boolean): boolean {
  if (!text.startsWith(pieces[0])) return false;
  if (pieces.length === 1) return !anchored || text.length === pieces[0].length;
  let at = pieces[0].length;
  for (let i = 1; i < pieces.length; i++) {
    const piece = pieces[i];
    if (anchored && i === pieces.length - 1) return text.length - piece.length >= at && text.endsWith(piece);
    const found = text.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return true;
}
