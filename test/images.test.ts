import { expect, test } from "vitest";
import { folderOf } from "./support/folder.ts";
import { crawlSite, found, pathOf } from "./support/itsy.ts";
import { gif } from "./support/pictures.ts";
import { filler, page } from "./support/site.ts";

const ALL = { images: true, filter: "lang:en", limit: 100 };
const img = (name, alt = "") => `<img src="/${name}" alt="${alt}">`;

test("arrows, bullets, badges and logos are no images, though no size gives them away", async () => {
  const { engine } = await crawlSite({
    "/a": page(
      "Kettles",
      `<p><a href="/">${img("brand.png", "Acme Home")}</a></p><h1>Kettles</h1><p>${filler(1)}</p>
      <div><a href="#top">${img("t.gif", "top")}</a></div><div>${img("l.gif", "&lt;-")}${img("arrow_left.png")}</div>
      <h2>${img("dot.png")} Copper</h2><p>${img("ci/badge.svg", "build")} ${filler(2)}</p>
      ${`<p>${img("new.png", "new")} ${filler(3)}</p>`.repeat(3)}
      <p><a href="/b">${img("thumb.png", "Steel")}</a></p><p>${img("left.jpg")}${img("police-badge.jpg")}</p>
      <figure>${img("up.png")}<figcaption>Going up</figcaption></figure>
      <p><object type="image/svg+xml" data="/plan.svg"></object></p>`,
    ),
  });
  expect(await found(engine, "", ALL)).toEqual([
    "/left.jpg",
    "/plan.svg",
    "/police-badge.jpg",
    "/thumb.png",
    "/up.png",
  ]);
});

test("a picture on every page is the site's frame, and one in every translation is not", async () => {
  const pageOf = (i, picture) => page(`Post ${i}`, `<h1>Post ${i}</h1><p>${filler(i)}</p><p>${picture}</p>`);
  const languages = "da de es fi fr it nl pl pt sv".split(" ");
  const { engine } = await crawlSite(
    Object.fromEntries([
      ...languages.map((_, i) => [`/p${i}`, pageOf(i, img("foot.png", "Acme"))]),
      ...languages.map((tag, i) => [`/${tag}/plant`, pageOf(20 + i, img("plant.png", "Acme plant"))]),
    ]),
  );
  expect(await found(engine, "acme", { images: true })).toEqual(["/plant.png"]);
});

test("a path in place of alt text describes nothing", async () => {
  const { engine } = await crawlSite({
    "/a": page("A", `<p>The form is grouped:</p><p>${img("field-sets.png", "../_static/field-sets.png")}</p>`),
    "/b": page("B", `<p>${img("tea_field.jpg", "DSC_0042.JPG")}</p>`),
  });
  const { hits } = await engine.search("field", { images: true });
  expect(hits.map(({ alt, snippet }) => [alt, snippet]).sort()).toEqual([
    ["", "The form is grouped:"],
    ["", "tea field"],
  ]);
  expect(await found(engine, "static", { images: true })).toEqual([]);
});

test("an image hit leads to its figure, its section, or the words before it", async () => {
  const { engine } = await crawlSite({
    "/zoo": page(
      "Zoo",
      `<h1>Zoo</h1><p>${img("gate.jpg", "gate")}</p><p>${filler(1, 400)}</p><p>Here is the so-called pond:</p><p>${img("pond.jpg", "pond")}</p>
      <h2 id="bears">Bears</h2><p>${filler(2)}</p><p>${img("panda.jpg", "panda")}</p>
      <figure id="fig-1"><p>${img("sloth.jpg", "sloth")}</p></figure>
      <p>${filler(3, 400)}</p><p>Last, the den</p><p>${img("den.jpg", "cave")}</p>`,
    ),
  });
  const { hits } = await engine.search("", ALL);
  const places = hits.map(({ alt, section }) => [alt, section && `${section.title} ${pathOf(section.url)}`]);
  expect(Object.fromEntries(places)).toEqual({
    gate: null,
    pond: "pond /zoo#:~:text=Here%20is%20the%20so%2Dcalled%20pond%3A",
    panda: "Bears /zoo#bears",
    sloth: "Bears /zoo#fig-1",
    cave: "Bears /zoo#bears:~:text=Last%2C%20the%20den",
  });
});

test("a folder's pictures are found by their names and folders, and open in a page that shows them", async () => {
  const { engine, crawl, url, write } = await folderOf({
    "holiday/red-panda.gif": gif(400, 300),
    "holiday/panda-small.gif": gif(16, 16),
    "art/heron.gif": gif(400, 300),
    "notes/birds.md": "# Birds\n\n## Waders\n\n![A grey heron](/art/heron.gif)",
  });
  await crawl();
  const images = async (query) => (await engine.search(query, { images: true })).hits;
  for (const query of ["pandas", "holiday"])
    expect(await images(query)).toMatchObject([{ url: url("holiday/red-panda.gif"), snippet: "red panda" }]);
  expect(await images("heron")).toMatchObject([
    { url: url("art/heron.gif"), section: { title: "Waders", url: `${url("notes/birds.md")}#waders` } },
  ]);
  write("holiday/panda-small.gif", gif(160, 160));
  await crawl();
  expect(await images("panda")).toHaveLength(2);
});

test("facets count images and not pages, and a chosen one keeps its siblings", async () => {
  const pictures = (...names) => names.map((name) => `<p>${img(`${name}.jpg`, `tea ${name}`)}</p>`).join("");
  const { engine } = await crawlSite({
    "/a": page("A", pictures("leaf", "pot", "cup")),
    "/b": page("B", pictures("leaf")),
    "/c": `<html lang="de"><title>C</title>${pictures("leaf", "kanne")}`,
  });
  expect(await engine.search("tea", { images: true, facets: true })).toMatchObject({
    total: 4,
    dated: 0,
    facets: { type: { html: 4 }, language: { en: 3, de: 2 } },
  });
  expect(await engine.search("tea", { images: true, facets: true, filter: "lang:de" })).toMatchObject({
    total: 2,
    facets: { type: { html: 2 }, language: { en: 3, de: 2 } },
  });
});
