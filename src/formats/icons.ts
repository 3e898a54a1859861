// Which pictures are no part of what a page or a folder has to show: icons, buttons, badges and tracking pixels.

import { type Image, isDescribed } from "../document/document.ts";
import { extensionOf, lastSegmentOf, pathOf } from "../url/parts.ts";

const MIN_SIDE_PIXELS = 50;
const LARGE_SIDE_PIXELS = 200;
const DECORATION =
  /(?:^|[^a-z])(?:(?:fav)?icons?|spacer|pixel|beacon|track(?:er|ing)|emojis?|avatar|gravatar|bullet|spinner|sprite|blank|1x1)(?:[^a-z]|$)|\.ico$|fonts?\/[^/]+\.svg$/i;
const ORNAMENT = /(?:^|[^a-z])(?:badge|callout|smiley|smilie)s?(?:[^a-z]|$)/i;
/** The whole name of an arrow, or of the sign beside a note. */
const CONTROL_NAME =
  /^(?:(?:arrow|btn|nav|left|right|up|down|top|next|prev(?:ious)?|back|forward|plus|minus|note|tip|warning|caution|important)[-_\d]*){1,3}\.\w+$/i;
/** The folders above these say where a file is kept, and not what it is. */
const OWN_SEGMENTS = 3;

export interface IconEvidence extends Pick<Image, "url" | "alt" | "caption"> {
  /** Its width and height in pixels, as far as they are known. */
  sides: number[];
  classes?: string;
  /** Whether its page uses it as icons are used. */
  isUsedAsIcon?: boolean;
}

export function isIcon(picture: IconEvidence): boolean {
  const { url, alt, sides, classes = "", isUsedAsIcon = false } = picture;
  if (sides.some((side) => side < MIN_SIDE_PIXELS)) return true;
  // One that is large or has a long description is not an icon, even if its name has "pixel" or "bullet".
  if (sides.some((side) => side >= LARGE_SIDE_PIXELS) || isDescribed({ alt, caption: "" })) return false;
  const path = url.startsWith("file:") ? url.split("/").slice(-OWN_SEGMENTS).join("/") : pathOf(url);
  if (DECORATION.test(classes) || DECORATION.test(path)) return true;
  // The other signs are weaker, and icons are seldom photographs or figures.
  if (isDescribed(picture) || /^jpe?g$/.test(extensionOf(url))) return false;
  if (isUsedAsIcon || ORNAMENT.test(`${classes} ${path}`)) return true;
  return CONTROL_NAME.test(lastSegmentOf(url)) || /^[^\p{L}\p{N}]+$/u.test(alt);
}
