// The portable format of Roaring bitmaps (RoaringBitmap/RoaringFormatSpec), without run containers.
const COOKIE = 12346;
/** A container with more members is a bit set. */
const MAX_ARRAY = 4096;
const BIT_SET_BYTES = 8192;

/** `ids` must rise. */
export function toRoaring(ids: ArrayLike<number>): Buffer {
  const containers: { start: number; count: number }[] = [];
  for (let i = 0; i < ids.length; i++) {
    if (i === 0 || ids[i] >>> 16 !== ids[i - 1] >>> 16) containers.push({ start: i, count: 0 });
    containers[containers.length - 1].count++;
  }
  const head = Buffer.alloc(8 + 8 * containers.length);
  head.writeUInt32LE(COOKIE, 0);
  head.writeUInt32LE(containers.length, 4);
  let offset = head.length;
  const bodies = containers.map(({ start, count }, number) => {
    const body = Buffer.alloc(count > MAX_ARRAY ? BIT_SET_BYTES : 2 * count);
    for (let i = 0; i < count; i++) {
      const low = ids[start + i] & 0xffff;
      if (count > MAX_ARRAY) body[low >> 3] |= 1 << (low & 7);
      else body.writeUInt16LE(low, 2 * i);
    }
    head.writeUInt16LE(ids[start] >>> 16, 8 + 4 * number);
    head.writeUInt16LE(count - 1, 10 + 4 * number);
    head.writeUInt32LE(offset, 8 + 4 * (containers.length + number));
    offset += body.length;
    return body;
  });
  return Buffer.concat([head, ...bodies]);
}
