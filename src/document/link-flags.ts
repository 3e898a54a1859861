// What is known of a page's links to one target, which the kernels share.

/** Every link to the target lies outside the main content. */
export const IN_BOILERPLATE = 1;
/** Every link to the target asks not to be followed. */
export const NOFOLLOW = 2;
/** The text or method of a link to the target suggests that it logs out or deletes. */
export const ACTION = 4;
/** The target is announced as a feed or sitemap. */
export const LISTING = 8;
/** The target appears only in metadata or in a sitemap or feed, and has no visible link. */
export const INVISIBLE = 16;
/** The target is needed to show the page, as an image or a style sheet is. */
export const ASSET = 32;
/** A target has these flags only if all links to it do. It has any other flag if one link does. */
export const FLAGS_OF_ALL_LINKS = IN_BOILERPLATE | NOFOLLOW | INVISIBLE;

export const MAX_LINK_TEXT_LENGTH = 200;
export const MAX_TEXTS_PER_TARGET = 8;
