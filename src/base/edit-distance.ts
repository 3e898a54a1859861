/**
 * Fills `rows[depth + 1]` of the Damerau-Levenshtein table between `typed` and `candidate`, from the two rows above.
 * Returns the row's least cell: no longer candidate with the same start can come closer than that.
 */
export function fillRow(rows: number[][], depth: number, typed: string, candidate: string): number {
  const above = rows[depth];
  const row = rows[depth + 1] ?? [];
  rows[depth + 1] = row;
  const unit = candidate.charCodeAt(depth);
  row[0] = depth + 1;
  let least = row[0];
  for (let i = 1; i <= typed.length; i++) {
    let cost = Math.min(above[i] + 1, row[i - 1] + 1, above[i - 1] + (typed.charCodeAt(i - 1) === unit ? 0 : 1));
    const swapped = typed.charCodeAt(i - 2) === unit && typed.charCodeAt(i - 1) === candidate.charCodeAt(depth - 1);
    if (swapped) cost = Math.min(cost, rows[depth - 1][i - 2] + 1);
    row[i] = cost;
    least = Math.min(least, cost);
  }
  return least;
}

export function firstRows(typed: string): number[][] {
  return [Array.from({ length: typed.length + 1 }, (_, i) => i)];
}

export function editDistance(typed: string, candidate: string): number {
  const rows = firstRows(typed);
  for (let depth = 0; depth < candidate.length; depth++) fillRow(rows, depth, typed, candidate);
  return rows[candidate.length][typed.length];
}

export function isWithinEdits(typed: string, candidate: string, edits: number): boolean {
  return Math.abs(typed.length - candidate.length) <= edits && editDistance(typed, candidate) <= edits;
}

/** The end of a message about an unknown name. It is empty unless one of `names` is much like it. */
export function didYouMean(typed: string, names: readonly string[]): string {
  const text = typed.toLowerCase();
  const [nearest] = names
    .map((name) => ({ name, lower: name.toLowerCase(), distance: editDistance(text, name.toLowerCase()) }))
    .filter(
      ({ lower, distance }) => distance <= Math.ceil(text.length / 3) || lower.includes(text) || text.includes(lower),
    )
    .sort((a, b) => a.distance - b.distance);
  return nearest ? `; did you mean "${nearest.name}"?` : "";
}
