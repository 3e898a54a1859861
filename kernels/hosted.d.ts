// What the build makes of text.ts, parser.ts and indexer.ts, and the source imports as "#kernels/text" and so on.

/** `host` has each function that the kernel declares. Returns the exports of a new instance. */
export default function instantiate(host: object): unknown;
