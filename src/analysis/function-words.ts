const FUNCTION_WORDS = new Set(
  `a about also am an and any are as at be been being but by can could did do does for from had has have how i if in into
  is it its may me might must my of on or our shall should so some such than that the their them then there these they
  this those to us was we were what when where whether which who whom why will with would you your`.split(/\s+/),
);

/**
 * Whether a folded word is an English function word. These are indexed like any other. But "what" and "how" are rare in
 * a manual and common in questions, so IDF alone would overrate them.
 */
export function isFunctionWord(form: string): boolean {
  return FUNCTION_WORDS.has(form);
}
