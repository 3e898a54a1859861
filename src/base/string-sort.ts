const FEW = 12;

/**
 * The indexes of `strings`, in the order of `<`, by three-way radix quicksort (Bentley and Sedgewick, 1997). It reads
 * each string once for each unit that it needs, where a sort by comparisons fetches two strings for every step.
 */
export function sortedOrder(strings: readonly string[]): Int32Array {
  const order = new Int32Array(strings.length);
  for (let i = 0; i < order.length; i++) order[i] = i;
  /** Beside `order`, the unit of each string at its range's depth, or -1 past its end. */
  const units = new Int32Array(strings.length);
  const ranges = [{ from: 0, to: order.length, depth: 0, isRead: false }];
  for (let range = ranges.pop(); range; range = ranges.pop()) {
    const { from, to, depth, isRead } = range;
    if (to - from <= FEW) {
      insertionSort(strings, order, from, to);
      continue;
    }
    for (let i = from; i < to && !isRead; i++) {
      const text = strings[order[i]];
      units[i] = depth < text.length ? text.charCodeAt(depth) : -1;
    }
    const pivot = units[from + Math.floor(Math.random() * (to - from))];
    let below = from;
    let above = to;
    for (let i = from; i < above; ) {
      if (units[i] < pivot) swap(order, units, i++, below++);
      else if (units[i] > pivot) swap(order, units, i, --above);
      else i++;
    }
    ranges.push({ from, to: below, depth, isRead: true }, { from: above, to, depth, isRead: true });
    if (pivot >= 0) ranges.push({ from: below, to: above, depth: depth + 1, isRead: false });
  }
  return order;
}

function swap(order: Int32Array, units: Int32Array, a: number, b: number): void {
  const index = order[a];
  const unit = units[a];
  order[a] = order[b];
  units[a] = units[b];
  order[b] = index;
  units[b] = unit;
}

function insertionSort(strings: readonly string[], order: Int32Array, from: number, to: number): void {
  for (let i = from + 1; i < to; i++) {
    const index = order[i];
    let at = i;
    for (; at > from && strings[order[at - 1]] > strings[index]; at--) order[at] = order[at - 1];
    order[at] = index;
  }
}
