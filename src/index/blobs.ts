// A segment is a numbered list of immutable blobs, and that is all that its storage needs to know.

export type BlobReader = (blob: number) => Uint8Array;

/** Something that has been built and not yet stored. */
export interface Built<Header> {
  header: Header;
  blobs: Uint8Array[];
}

/** Where a run of bytes starts. It tells its own end. */
export interface Span {
  bytes: DataView;
  offset: number;
}

const views = new WeakMap<Uint8Array, DataView>();

export function spanIn(blob: Uint8Array, offset: number): Span {
  let bytes = views.get(blob);
  if (bytes === undefined) {
    bytes = new DataView(blob.buffer, blob.byteOffset, blob.length);
    views.set(blob, bytes);
  }
  return { bytes, offset };
}
