// Puts a random intranet, or a part of it, on real sites and in a real folder, and indexes that.
import { chmodSync, mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { open } from "../../../src/index.ts";
import { commandIn, newLocation, scratch } from "../itsy.ts";
import { gif } from "../pictures.ts";
import { moved, sitemap, startSite } from "../site.ts";

export async function hostIntranet(intranet, embedder) {
  const wiki = await startSite({});
  const sites = { wiki, team: intranet.isTeamInWiki ? wiki : await startSite({}) };
  const share = scratch();
  const urlOf = ({ holder, path }) =>
    holder === "records" ? path : holder === "share" ? pathToFileURL(join(share, path)).href : sites[holder].url(path);
  const redirectTo = ({ holder, path }) =>
    `${holder === "team" ? "/team" : ""}/go${intranet.pages.findIndex((page) => page.path === path)}`;

  const hrefOf = (from, to, isRedirected = false) => {
    if (from.holder === "share") return relative(dirname(join(share, from.path)), join(share, to.path));
    return urlOf(isRedirected ? { ...to, path: redirectTo(to) } : to);
  };

  /** The sitemaps list every page, so that none is found only by way of a page that was left out. */
  const publish = (pages) => {
    for (const site of new Set(Object.values(sites))) {
      const own = pages.filter(({ holder }) => sites[holder] === site);
      for (const path of Object.keys(site.routes)) delete site.routes[path];
      for (const page of own) {
        site.routes[page.path] = htmlOf(page, hrefOf);
        site.routes[redirectTo(page)] = moved(page.path, 301);
      }
      site.routes["/sitemap.xml"] = sitemap(...own.map(urlOf));
    }
    for (const [folder, mode] of Object.entries(intranet.folderModes)) {
      mkdirSync(join(share, folder), { recursive: true });
      chmodSync(join(share, folder), mode);
    }
    for (const page of pages.filter(({ holder }) => holder === "share")) {
      writeFileSync(join(share, page.path), fileOf(page, hrefOf));
      chmodSync(join(share, page.path), page.mode);
      const changed = new Date(page.date ?? "2018-01-01");
      utimesSync(join(share, page.path), changed, changed);
    }
  };

  /** A new database of `pages`, in a folder with its itsy.toml. Without `hasRules`, nothing says who may read them. */
  const index = async (pages, hasRules) => {
    publish(pages);
    const { db, opensearch } = await newLocation();
    const folder = scratch({ "itsy.toml": configOf(intranet, urlOf, hasRules) });
    const engine = await open(db, { opensearch, config: join(folder, "itsy.toml") });
    const heldBy = (holder) => pages.filter((page) => page.holder === holder);
    const records = heldBy("records").map(({ path, title, paragraphs, date, language, meta, readers }) => ({
      url: path,
      text: paragraphs.join("\n\n"),
      ...{ title, date, language, meta, readers: hasRules ? readers : undefined },
    }));
    try {
      if (records.length > 0) await engine.put(records);
      if (heldBy("share").length > 0) await engine.crawl([share], { name: "share" });
      if (heldBy("team").length > 0)
        await engine.crawl([sites.team.url("/team/")], {
          name: "team",
          ...(hasRules && { readers: intranet.teamReaders }),
        });
      await engine.crawl([wiki.url()], { name: "wiki", embed: true, ...embedder.options() });
    } finally {
      await engine.close();
    }
    return { itsy: commandIn(folder), flags: ["--db", db, ...(opensearch ? ["--opensearch", opensearch] : [])] };
  };
  return { urlOf, index };
}

function configOf({ pins, synonyms, restrictions }, urlOf, hasRules) {
  const rules = restrictions.map(
    ({ match, readers }) => `[[restrict]]\nmatch = "${match}"\nreaders = ${JSON.stringify(readers)}`,
  );
  return [
    `[search]\nsynonyms = ${JSON.stringify(synonyms)}`,
    // Otherwise their scores would choose which of two copies stands for both.
    'boost = { "/**/copy*" = 0.8, "ticket:*" = 0.6 }',
    "[search.pins]",
    ...Object.entries(pins).map(([word, page]) => `${word} = "${urlOf(page)}"`),
    ...(hasRules ? rules : []),
  ].join("\n");
}

function htmlOf(page, hrefOf) {
  const { language, title, heading, paragraphs, date, links, images, alternate } = page;
  const [first, ...rest] = paragraphs.map((text) => `<p>${text}</p>`);
  return [
    `<!doctype html><html lang="${language}"><title>${title}</title>`,
    date ? `<meta property="article:published_time" content="${date}">` : "",
    alternate ? `<link rel="alternate" hreflang="${alternate.language}" href="${alternate.path}">` : "",
    `<main>${first}<h2 id="more">${heading}</h2>${rest.join("")}`,
    ...links.map(
      ({ to, text, isRedirected }) => `<p>See <a href="${hrefOf(page, to, isRedirected)}">${text}</a> for more.</p>`,
    ),
    ...images.map(
      ({ path, file, alt }) => `<img src="${path ?? hrefOf(page, file)}" alt="${alt}" width="400" height="300">`,
    ),
    "</main>",
  ].join("\n");
}

function fileOf(page, hrefOf) {
  if (page.isPicture) return gif(400, 300);
  if (page.path.endsWith(".html")) return htmlOf(page, hrefOf);
  return [
    `${page.path.endsWith(".md") ? "# " : ""}${page.title}`,
    ...page.paragraphs,
    ...page.links.map(({ to, text }) => `See [${text}](${hrefOf(page, to)}) for more.`),
    ...page.images.map(({ file, alt }) => `![${alt}](${hrefOf(page, file)})`),
  ].join("\n\n");
}
