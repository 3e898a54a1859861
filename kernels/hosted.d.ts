// What the build makes of each file beside this one, and the source imports as "#kernels/text" and so on.

/** `host` has each function that the kernel declares. Returns the exports of a new instance. */
export default function instantiate(host: object): unknown;
