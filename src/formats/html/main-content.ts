import { around, BlockSums, proseLength, within } from "./box-measures.ts";
import { type BoxRole, rolesOf } from "./box-roles.ts";
import type { PageLayout } from "./layout.ts";
import { surroundingsOf } from "./surroundings.ts";

/** A box that holds this share of the page's prose is content, whatever its name or its tag says. */
const CONTENT_SHARE = { "likely-furniture": 0.5, furniture: 0.9 };
/** Shares mean little on a page with less prose than this. */
const MIN_PAGE_PROSE = 200;
/** A `main` with less of the prose than this is not where the content is. */
const MAIN_SHARE = 0.1;

/** Whether each box lies in what a reader came for. When unsure, it keeps the text. */
export function selectContent(layout: PageLayout, isArticle: boolean): boolean[] {
  const { boxes, blocks } = layout;
  const chosen = boxes.map(({ attributes }) => attributes.isContent);
  if (chosen.includes(true)) return within(boxes, chosen);

  const roles = rolesOf(layout);
  let kept = outsideFurniture(layout, roles);
  const prose = new BlockSums(blocks, (block) => (kept[block.box] ? proseLength(block) + block.linkLength / 10 : 0));
  const mains = boxes.map((box, i) => roles[i] === "main" && prose.in(box) > MAIN_SHARE * prose.in(boxes[0]));
  if (mains.includes(true)) {
    // Some pages put their heading in a banner above the main content.
    const inMain = within(
      boxes,
      mains.map((isMain, i) => isMain || (boxes[i].tag === "h1" && blocks[boxes[i].firstBlock]?.linkLength === 0)),
    );
    kept = kept.map((isKept, i) => isKept && inMain[i]);
  }
  const surroundings = surroundingsOf(layout, roles, kept, isArticle);
  return kept.map((isKept, i) => isKept && !surroundings[i]);
}

function outsideFurniture({ boxes, blocks }: PageLayout, roles: readonly BoxRole[]): boolean[] {
  const holdsMain = around(
    boxes,
    roles.map((role) => role === "main"),
  );
  const hasMain = holdsMain[0];
  const prose = new BlockSums(blocks, proseLength);
  const total = prose.in(boxes[0]);
  const ownHeading = around(
    boxes,
    boxes.map(({ tag, firstBlock }) => tag === "h1" && blocks[firstBlock]?.linkLength === 0),
  );
  const inMain = within(
    boxes,
    roles.map((role) => role === "main"),
  );
  const dropped = boxes.map((box, i) => {
    const role = roles[i];
    if ((role !== "furniture" && role !== "likely-furniture") || holdsMain[i]) return false;
    if (hasMain && !inMain[i]) return true;
    // An unclosed tag, or a name like "content-and-sidebar", can put the whole page inside furniture.
    const holdsMost = prose.in(box) >= total * CONTENT_SHARE[role];
    const isAll = box.firstBlock === 0 && box.endBlock === blocks.length && box.tag !== "noscript";
    return !isAll && !(holdsMost && (ownHeading[i] || (total >= MIN_PAGE_PROSE && !isNotice(box.attributes))));
  });
  return within(boxes, dropped).map((isDropped) => !isDropped);
}

/** A cookie notice may well have more prose than a short page, and is never the page. */
function isNotice({ id = "", class: classes = "", role = "" }: PageLayout["boxes"][number]["attributes"]): boolean {
  return /(?:cookie|consent|gdpr).*(?:banner|notice|bar|box|popup|modal|dialog|consent)|dialog/i.test(
    `${id} ${classes} ${role}`,
  );
}
