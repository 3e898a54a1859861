/** Looks up a number of src/search/tuning.ts by its name. */
declare function tuningOf(name: usize, length: i32): f64;

function tuned(name: string): f64 {
  return tuningOf(changetype<usize>(name), name.length);
}

// These are read by `loadTuning`, as the host can read no name before the kernel has started.
export let titleContext: f64;
export let partOfName: f64;
export let wholeTitle: f64;
export let titleFocus: f64;
export let nameFocus: f64;
export let maxDistance: i32;
export let halfCloseness: f64;
export let usualLength: f64;
export let lengthEffect: f64;
export let headingWeight: f64;
export let titleWeight: f64;
export let saturation: f64;

export function loadTuning(): void {
  if (saturation > 0) return;
  titleContext = tuned("titleContext");
  partOfName = tuned("partOfName");
  wholeTitle = tuned("wholeTitle");
  titleFocus = tuned("titleFocus");
  nameFocus = tuned("nameFocus");
  maxDistance = i32(tuned("maxDistance"));
  halfCloseness = tuned("halfCloseness");
  usualLength = tuned("sections.usualLength");
  lengthEffect = tuned("sections.lengthEffect");
  headingWeight = tuned("sections.headingWeight");
  titleWeight = tuned("sections.titleWeight");
  saturation = tuned("sections.saturation");
}
