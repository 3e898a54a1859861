/** A unit test runs the source as it is, but for these generated modules. */
export async function setup() {
  await import("../../scripts/compile-kernels.js");
  await import("../../scripts/patch-pdfjs.js");
}
