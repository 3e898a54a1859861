import { expect, test } from "vitest";
import { engines } from "./support/cluster.ts";
import { commandIn, crawlSite, found, pathOf, ranked, scratch, withRecords } from "./support/itsy.ts";
import { filler, page } from "./support/site.ts";

const about = (title, body, seed) => page(title, `${body}<p>${filler(seed)}</p>`);
const entry = (id, term, text) => `<dl><dt id="${id}">${term}</dt><dd>${text}</dd></dl>`;

test("signs are found, and a lone one between words is not asked for", async () => {
  const engine = await withRecords({
    "/json": "Write data->>'name' for text.",
    "/arrow": "Write data -> 'name' for JSON.",
    "/cast": "A cast is value::type.",
    "/walrus": "Assign with :=.",
    "/shell": "The commands are \\copy and .open here.",
    "/python": "Use @property and **kwargs.",
    "/log": 'The format is "%h %>s %b".',
    "/plain": "Copy the open property, with kwargs, for Tom and Jerry.",
  });
  const firsts = { "->>": "/json", '"->"': "/arrow", "::": "/cast", ":=": "/walrus", "%>s": "/log" };
  const signed = { "\\copy": "/shell", ".open": "/shell", "@property": "/python", "**kwargs": "/python" };
  for (const [query, path] of Object.entries({ ...firsts, ...signed }))
    expect([query, (await ranked(engine, query))[0]]).toEqual([query, path]);
  expect(await found(engine, "@property")).toEqual(["/plain", "/python"]);
  expect(await found(engine, "tom & jerry")).toEqual(["/plain"]);
  const [{ snippet, highlights }] = (await engine.search("->>")).hits;
  expect(highlights.map((range) => snippet.slice(...range))).toEqual(["->>"]);
});

const COMMAND = {
  "/tool": about(
    "potctl",
    entry("t", "-t name", "One pot.") +
      entry("T", "-T name", "All but one.") +
      entry("dry", "--dry-run", "Pours none."),
    1,
  ),
  "/options": about("Options", "<p>For potctl, write Options -Lids to hide the lids.</p>", 2),
  "/news": about("News", "<p>potctl pours green tea, and has a dry run.</p>", 3),
};

test("a command's option is text, and opens at its entry", async () => {
  const { engine } = await crawlSite(COMMAND);
  for (const [query, place] of [
    ["potctl -t", "/tool#t"],
    ["potctl -T", "/tool#T"],
    ["potctl --dry-run", "/tool#dry"],
    ["options -lids", "/options"],
  ]) {
    const { hits, excluded } = await engine.search(query);
    expect([pathOf(hits[0].section?.url ?? hits[0].url), excluded]).toEqual([place, []]);
  }
  expect((await engine.search('potctl -green -"lids" -site:example.com')).excluded).toEqual(["green", "lids"]);
  expect(await found(engine, 'potctl -green -"lids"')).toEqual(["/tool"]);
  expect(await engine.suggest("potctl --d")).toEqual(["potctl --dry-run"]);
  expect(await found(engine, "pours -lids")).toEqual(["/news", "/tool"]);
});

test.skipIf(engines)("the command takes a pasted option as text, and a typo as an error", async () => {
  const itsy = commandIn(scratch({ "tool.html": COMMAND["/tool"], "news.html": COMMAND["/news"] }));
  await itsy.json("crawl", ".");
  expect((await itsy.json("search", "potctl", "--dry-run", "--limit", 1)).hits).toMatchObject([{ title: "potctl" }]);
  expect((await itsy.run("search", "potctl", "-green")).stderr).toContain("Leaving out pages with: green");
  expect(await itsy.run("search", "potctl", "--limt", 1)).toMatchObject({ status: 2 });
});

const SPELLINGS = [
  ["Fixed in v4.2.1", "4.2.1"],
  ["Fixed in 5.3.1", "v5.3.1"],
  ["Built on Node.js", "nodejs"],
  ["Built on nextjs", "next.js"],
  ["Made in the U.S.A.", "usa"],
  ["It won’t boil", "wont boil"],
  ["It cant pour", "can't pour"],
  ["The owner guide", "owner's guide"],
  ["Holds 2TB", "2 tb"],
  ["Holds 1.5 litres", "1.5litres"],
  ["Speaks HTTP/2", "http2"],
  ["Costs 1,250,000", "1250000"],
  ["Costs 3750000", "3,750,000"],
  ["Kostet 12.500 Euro", "12500"],
  ["वर्ष २०२४", "2024"],
  ["Careful ⚠️ hot", "⚠"],
  ["Press ▶️ now", "▶️"],
  ["Set the time zone", "timezone"],
  ["Sent to 01742", "1742"],
];

test("a word is found however people write it", async () => {
  const engine = await withRecords(Object.fromEntries(SPELLINGS.map(([text], i) => [`/${i}`, text])));
  for (const [i, [text, query]] of SPELLINGS.entries()) expect(await found(engine, query), text).toContain(`/${i}`);
});

test("a compound is found by its words, and they by it", async () => {
  const german = (text) => ({ text, language: "de" });
  const engine = await withRecords({
    "/whole": german("Die Teekannenreinigung ist am Montag."),
    "/apart": german("Die Reinigung der Teekannen ist am Freitag."),
    "/price": german("Der Preisnachlass gilt heute."),
  });
  expect(await ranked(engine, "Reinigung")).toEqual(["/apart", "/whole"]);
  expect(await ranked(engine, "Reinigungen")).toEqual(["/apart", "/whole"]);
  expect(await ranked(engine, "Teekannen")).toEqual(["/apart", "/whole"]);
  expect(await ranked(engine, "Teekannenreinigung")).toEqual(["/whole", "/apart"]);
  expect(await found(engine, "Reis")).toEqual([]);
  expect(await found(engine, "ist -Reinigung")).toEqual(["/whole"]);
});

test("a topic opens at the top with its introduction, and a name at its entry", async () => {
  const introduction = "A kettle heats the water for a pot, and this page says how to choose one.";
  const contents = '<p><a href="#boil">kettle.boil()</a></p>';
  const entries = entry("boil", "kettle.boil()", "Starts it.") + entry("fast", "kettle.boil_fast()", "Starts it hard.");
  const { engine } = await crawlSite({
    "/kettle": about("The kettle guide", `${contents}<p>${introduction}</p><p>${filler(2, 300)}</p>${entries}`, 1),
  });
  const [topic] = (await engine.search("kettles")).hits;
  expect([topic.section, topic.snippet.slice(0, introduction.length)]).toEqual([null, introduction]);
  const [name] = (await engine.search("boil")).hits;
  expect([name.section, ...name.moreSections].map(({ url }) => pathOf(url))).toEqual(["/kettle#boil", "/kettle#fast"]);
});

test("release notes come after the page on the subject, unless they are asked for", async () => {
  const body = "<h2>Descaling</h2><p>Descaling is quicker.</p>";
  const { engine } = await crawlSite({
    "/a": about("Release notes", body, 1),
    "/z": about("Care", "<h2>Descaling</h2><p>Use vinegar. See the release notes.</p>", 2),
  });
  expect(await ranked(engine, "descaling")).toEqual(["/z", "/a"]);
  expect(await ranked(engine, "descaling release notes")).toEqual(["/a", "/z"]);
});

test("suggestions come from titles, headings and defined names before the text", async () => {
  const text = "<p>Kettle: the thing to tip, and the thing that tips.</p>";
  const { engine } = await crawlSite({
    "/a": page("Timers", `${text}<h2>Température</h2>`),
    "/b": page("Care", text + entry("t", "class shop.turn_off(delay)", "Stops it.")),
  });
  expect(await engine.suggest("kettle t", { limit: 5 })).toEqual(
    ["timers", "température", "turn_off", "thing", "tip"].map((word) => `kettle ${word}`),
  );
});

test("a word of the text is suggested as it is written, and one that only a URL has is not", async () => {
  const { engine } = await crawlSite({
    "/green-tea-guide": page("Leaves", "<p>A grass-green leaf of some Größe, from a green\u00adhouse.</p>"),
    "/gravel": page("Paths", "<p>Small stones.</p>"),
  });
  const suggestions = await engine.suggest("gr");
  expect(suggestions.sort()).toEqual(["grass", "grass-green", "green", "greenhouse", "größe"]);
  for (const words of suggestions) expect(await ranked(engine, words), words).toContain("/green-tea-guide");
});
