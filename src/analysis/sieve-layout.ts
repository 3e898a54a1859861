// A sieve is a list of int32. For each ASCII initial, it has a bit for each length of form. The forms' leads follow.
export const LEADS = 0x80;
/** A lead is a form's first few units, each with the bit of lower case set. */
export const LEAD_UNITS = 3;
/** Fills the lead of a shorter form. */
export const ANY_UNIT = -1;
/** All longer tokens count as having this length. */
export const MAX_SIEVED_LENGTH = 31;
