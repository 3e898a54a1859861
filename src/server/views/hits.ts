import type { Hit } from "../../search/types.ts";
import { type Html, type HtmlContent, html } from "./html.ts";
import type { ViewContext } from "./layout.ts";
import { copyLink, originalLink, pageLink, pingOf, readable } from "./links.ts";
import { ownNameOf } from "./wording.ts";

type Section = NonNullable<Hit["section"]>;

const MAX_COPIES_SHOWN = 20;
const RIGHT_TO_LEFT_LANGUAGE = /^(?:ar|ckb|dv|fa|he|ps|sd|ug|ur|yi)\b/;
const RIGHT_TO_LEFT_LETTER = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Thaana}]/u;

/** A browser goes by the first letter, which in a technical text is often that of a Latin name. */
export function directionOf(text: string, language: string): "rtl" | "auto" {
  return RIGHT_TO_LEFT_LANGUAGE.test(language) && RIGHT_TO_LEFT_LETTER.test(text) ? "rtl" : "auto";
}

/** What follows a title. The engine names a PDF's page in English, so that is said again in the reader's language. */
export function sectionLabel({ wording }: ViewContext, type: string, { title, url }: Section): Html {
  const page = /^(?:pdf|tiff?)$/.test(type) ? /#page=(\d+)$/.exec(url)?.[1] : undefined;
  return html` <span class="section">${page === undefined ? title : wording.say("page-number", { number: Number(page) })}</span>`;
}

function lineLabel({ wording }: ViewContext, { line }: Hit): HtmlContent {
  return (
    line !== undefined && html` <span class="section">${wording.say("line-number", { number: String(line) })}</span>`
  );
}

export function hitList(viewContext: ViewContext, hits: readonly Hit[], areImages: boolean): Html {
  const items = hits.map((hit) => (areImages ? imageHit : pageHit)(viewContext, hit));
  return html`<ol class="${areImages ? "images" : "hits"}" aria-label="${viewContext.wording.text("results")}">${items}</ol>`;
}

function pageHit(viewContext: ViewContext, hit: Hit): Html {
  const { url, title, section, language, type, snippet } = hit;
  const ping = pingOf(viewContext, url, type);
  const moreSections = hit.moreSections.map(
    (other) => html`<li><a href="${pageLink(viewContext, other.url, type)}"${ping}>${other.title}</a></li>`,
  );
  return html`<li class="hit"><div dir="${directionOf(title, language)}" lang="${language}">
<h2><a class="open" href="${pageLink(viewContext, section?.url ?? url, type)}"${ping}>${title}${section && sectionLabel(viewContext, type, section)}${lineLabel(viewContext, hit)}</a></h2>
<p class="path"><a dir="ltr" href="${pageLink(viewContext, url, type)}"${ping}>${readable(url)}</a></p>
${snippet && html`<p class="snippet" dir="${directionOf(snippet, language)}">${marked(hit)}</p>`}
${moreSections.length > 0 && html`<ul class="sections" dir="auto">${moreSections}</ul>`}
${notesOf(viewContext, hit)}</div></li>`;
}

/** They line up with their hit, and each reads in the direction of the reader's language. */
function notesOf(viewContext: ViewContext, hit: Hit): Html {
  const { wording } = viewContext;
  const { url, title, type, date, missing, matched } = hit;
  const words = missing.map((word) => html`<s dir="auto">${word.replace(/\*$/, "")}</s> `);
  return html`<div class="notes" lang="${wording.language}">
${type !== "html" && type !== "record" && html`<span class="badge">${type}</span>`}
${hit.sender && html`<bdi class="sender">${hit.sender}</bdi>`}
${date && wording.day(date)}
${hit.nameOnly && html`<span dir="${wording.direction}">${wording.say("name-only")}</span>`}
${missing.length > 0 && html`<span dir="${wording.direction}">${matched === "words" ? wording.say("missing", { words }) : wording.say("near-in-meaning")}</span>`}
<a href="${copyLink(viewContext, url)}"${pingOf(viewContext, url, type)} aria-label="${wording.text("stored-copy-of", { title })}">${wording.say("stored-copy")}</a>
${hit.variants.length > 0 ? variantsOf(viewContext, hit) : hit.copies.length > 0 && copiesOf(viewContext, hit)}
</div>`;
}

/** A language goes by its own name, which its readers know. */
function variantsOf(viewContext: ViewContext, hit: Hit): Html {
  const { wording } = viewContext;
  const variants = hit.variants.slice(0, MAX_COPIES_SHOWN).map(({ url, language, version }) => {
    const isTranslation = language !== hit.language;
    const label = isTranslation ? ownNameOf(language) : version || wording.say("current-version");
    return html`<a href="${pageLink(viewContext, url)}"${isTranslation && html` lang="${language}"`}${pingOf(viewContext, url, hit.type)}><bdi>${label}</bdi></a> `;
  });
  return html`<span class="variants" dir="${wording.direction}">${wording.say("also-in", { variants })}</span>`;
}

function copiesOf(viewContext: ViewContext, { copies, type }: Hit): Html {
  const { wording } = viewContext;
  const links = copies
    .slice(0, MAX_COPIES_SHOWN)
    .map(
      (url) =>
        html`<li><a href="${pageLink(viewContext, url)}"${pingOf(viewContext, url, type)}>${readable(url)}</a></li>`,
    );
  return html`<details dir="${wording.direction}"><summary>${wording.say("copy-count", { count: copies.length })}</summary><ul dir="ltr">${links}</ul></details>`;
}

function imageHit(viewContext: ViewContext, hit: Hit): Html {
  const { url, pageUrl = "", section, title, snippet, language } = hit;
  // A folder's picture that no page shows is its own page, whose title is only its name again.
  const place = pageUrl === url ? readable(url).split("/").slice(-2).join("/") : title;
  return html`<li lang="${language}"><a class="open" href="${pageLink(viewContext, section?.url ?? pageUrl, hit.type)}"${pingOf(viewContext, pageUrl, hit.type)}>
<img src="${originalLink(viewContext, url)}" alt="" loading="lazy">
<span class="snippet" dir="${directionOf(snippet, language)}">${marked(hit)}</span><span class="path" dir="${directionOf(place, language)}">${place}</span></a></li>`;
}

export function marked({ snippet, highlights }: Hit): HtmlContent {
  const pieces = highlights.map(
    ([start, end], i) =>
      html`${snippet.slice(highlights[i - 1]?.[1] ?? 0, start)}<mark>${snippet.slice(start, end)}</mark>`,
  );
  return [pieces, snippet.slice(highlights.at(-1)?.[1] ?? 0)];
}
