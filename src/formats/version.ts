/** Raise it when the same bytes come to be read differently. A refresh then reads each stored page again. */
export const EXTRACTION_VERSION = 2;
