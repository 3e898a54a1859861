// Everyday English that a question and its answer often word differently.

const GROUPS = `delete remove drop erase wipe
  change alter modify edit
  create add
  stop prevent avoid
  cancel abort terminate kill
  undo reverse revert rollback
  show display print
  allow permit enable grant
  start begin launch
  run execute
  check verify validate
  choose pick select
  combine merge join concatenate
  split divide
  sort order
  save store
  load import
  export dump
  fix repair
  limit restrict
  increase raise increment
  decrease reduce lower
  fast faster quick quickly speed performance
  big large size
  long length
  biggest largest maximum
  smallest minimum
  several multiple
  same duplicate identical
  unique distinct
  problem issue error
  crash failure
  buy purchase
  cost price
  picture image photo
  folder directory`
  .split("\n")
  .map((line) => line.trim().split(" "));

const BY_WORD = new Map(
  GROUPS.flatMap((group) => group.map((word) => [word, group.filter((other) => other !== word)])),
);

/** Other words for a folded word, which may end in -s. */
export function paraphrasesOf(form: string): string[] {
  return BY_WORD.get(form) ?? BY_WORD.get(form.replace(/e?s$/, "")) ?? BY_WORD.get(form.replace(/s$/, "")) ?? [];
}
