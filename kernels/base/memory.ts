// A kernel frees nothing while it works. The host empties its whole heap between two jobs.

/** Loops read and write 16 bytes at a time, so this many bytes after each buffer must be there to spare. */
export const SLACK = 48;

/** A range of bytes. The host reads the two fields where they lie. */
@unmanaged
export class Span {
  constructor(
    public start: usize,
    public end: usize,
  ) {}

  @inline get size(): i32 {
    return i32(this.end - this.start);
  }
}

export function allocate(size: i32): Span {
  const start = heap.alloc(size + SLACK);
  return new Span(start, start + size);
}

export function allocateZeroed(size: usize): usize {
  const start = heap.alloc(size + SLACK);
  memory.fill(start, 0, size);
  return start;
}

export function reset(): void {
  heap.reset();
}

export const COPY_OVERRUN = 15;

/** Quicker than `memory.copy` for a few bytes. It may write up to `COPY_OVERRUN` more than `size`. */
export function copyBytes(to: usize, from: usize, size: usize): void {
  for (let at: usize = 0; at < size; at += 16) v128.store(to + at, v128.load(from + at));
}
