/** The kernels are the one part of the source that a unit test cannot run as it is. */
export async function setup() {
  await import("../../scripts/compile-kernels.js");
}
