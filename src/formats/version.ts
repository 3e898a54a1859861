/**
 * Increment this when extraction gives different results for the same bytes. A refresh then re-extracts stored pages.
 */
export const EXTRACTION_VERSION = 6;
