import { counted } from "../../base/format.ts";
import type { Hit } from "../../search/types.ts";
import { type Html, type HtmlContent, html, queryString } from "./html.ts";
import { copyLink, originalLink, pageLink, readable, type ViewContext } from "./layout.ts";
import { languageName } from "./toolbar.ts";

const MAX_COPIES_SHOWN = 20;
const DAY = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeZone: "UTC" });

export function dayOf(iso: string): Html {
  return html`<time datetime="${iso}">${DAY.format(new Date(iso))}</time>`;
}

/** `searchId` is set if clicks are to be reported. */
export function hitList(
  viewContext: ViewContext,
  hits: readonly Hit[],
  searchId: string | undefined,
  areImages: boolean,
): Html {
  const items = hits.map((hit, i) => {
    const ping =
      searchId !== undefined &&
      html` ping="${viewContext.root}api/click${queryString({ id: searchId, hit: String(i) })}"`;
    return (areImages ? imageHit : pageHit)(viewContext, hit, ping);
  });
  return html`<ol class="${areImages ? "images" : "hits"}" aria-label="Results">${items}</ol>`;
}

function pageHit(viewContext: ViewContext, hit: Hit, ping: HtmlContent): Html {
  const { url, title, section, language, type, date, missing, matched } = hit;
  const moreSections = hit.moreSections.map(
    (other) => html`<li><a href="${pageLink(viewContext, other.url, type)}"${ping}>${other.title}</a></li>`,
  );
  return html`<li class="hit"><div dir="auto" lang="${language}">
<h2><a class="open" href="${pageLink(viewContext, section?.url ?? url, type)}"${ping}>${title}${section && html` <span class="section">${section.title}</span>`}</a></h2>
<p class="path"><a dir="ltr" href="${pageLink(viewContext, url, type)}"${ping}>${readable(url)}</a></p>
${hit.snippet && html`<p class="snippet" dir="auto">${marked(hit)}</p>`}
${moreSections.length > 0 && html`<ul class="sections" dir="auto">${moreSections}</ul>`}
<div class="notes" lang="en">
${type !== "html" && type !== "record" && html`<span class="badge">${type}</span>`}
${date && dayOf(date)}
${matched !== "words" && missing.length > 0 && html`<span>Near in meaning</span>`}
${matched === "words" && missing.length > 0 && html`<span dir="ltr">Missing: ${missing.map((word) => html`<s dir="auto">${word.replace(/\*$/, "")}</s> `)}</span>`}
<a href="${copyLink(viewContext, url)}">Stored copy<span class="unseen"> of ${title}</span></a>
${hit.variants.length > 0 ? variantsOf(viewContext, hit, ping) : hit.copies.length > 0 && copiesOf(viewContext, hit)}
</div></div></li>`;
}

/** A language goes by its own name, which its readers know. */
function variantsOf(viewContext: ViewContext, hit: Hit, ping: HtmlContent): Html {
  const links = hit.variants.slice(0, MAX_COPIES_SHOWN).map(({ url, language, version }) => {
    const label = language === hit.language ? version || "current" : languageName(language, language);
    return html` <a href="${pageLink(viewContext, url)}" lang="${language}"${ping}><bdi>${label}</bdi></a>`;
  });
  return html`<span class="variants" dir="ltr">Also in:${links}</span>`;
}

function copiesOf(viewContext: ViewContext, { copies }: Hit): Html {
  const links = copies
    .slice(0, MAX_COPIES_SHOWN)
    .map((url) => html`<li><a href="${pageLink(viewContext, url)}">${readable(url)}</a></li>`);
  return html`<details dir="ltr"><summary>${counted(copies.length, "copy", "copies")}</summary><ul>${links}</ul></details>`;
}

function imageHit(viewContext: ViewContext, hit: Hit, ping: HtmlContent): Html {
  return html`<li lang="${hit.language}"><a class="open" href="${pageLink(viewContext, hit.pageUrl ?? "", hit.type)}"${ping}>
<img src="${originalLink(viewContext, hit.url)}" alt="" loading="lazy">
<span class="snippet" dir="auto">${marked(hit)}</span><span class="path" dir="auto">${hit.title}</span></a></li>`;
}

function marked({ snippet, highlights }: Hit): HtmlContent {
  const pieces = highlights.map(
    ([start, end], i) =>
      html`${snippet.slice(highlights[i - 1]?.[1] ?? 0, start)}<mark>${snippet.slice(start, end)}</mark>`,
  );
  return [pieces, snippet.slice(highlights.at(-1)?.[1] ?? 0)];
}
