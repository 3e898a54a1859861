// A random intranet as plain data, and who may read what in it, worked out with none of the engine's code.
import { execFileSync } from "node:child_process";
import { userInfo } from "node:os";
import { randomOf } from "../site.ts";

/** Any user can make files of their own name and group, so these stand for the staff on disk. */
const FILE_OWNER = `user:${userInfo().username}`;
const FILE_GROUP = `group:${execFileSync("id", ["-gn"], { encoding: "utf8" }).trim()}`;
const GROUPS = ["group:hr", "group:it", "group:sales team", FILE_GROUP];
const USERS = ["user:ann@example.com", "user:bo@other.test", FILE_OWNER];
const READERS = [...GROUPS, ...USERS, "user:*@example.com"];

/** Forms of one stem, compounds, the synonyms below, and the mock embedder's subjects. */
export const COMMON_WORDS =
  "plan plans planning budget budgets timesheet time sheet holiday vacation receipt refund tunnel garage lunch canteen salary wage audit laptop printer contract".split(
    " ",
  );
const SENTENCES = {
  en: (a, b, c) => `The ${a} is kept with the ${b}, and you should ask for the ${c} before you leave.`,
  de: (a, b, c) => `Die ${a} wird bei der ${b} aufbewahrt, und man sollte vorher nach dem ${c} fragen.`,
};
const FOLDERS = ["hr", "it", "news", "hr/pay"];
const GLOBS = {
  "/hr/**": /^\/hr\//,
  "/hr/pay/**": /^\/hr\/pay\//,
  "/it/**": /^\/it\//,
  "/de/**": /^\/de\//,
  "/en/**": /^\/en\//,
  "/docs/2.0/**": /^\/docs\/2\.0\//,
  "/**/draft-*": /\/draft-[^/]*$/,
};

export function chanceOf(seed) {
  const random = randomOf(seed);
  const below = (count) => Math.floor(random() * count);
  const pick = (list) => list[below(list.length)];
  const some = (list, count) => {
    const left = [...list];
    return Array.from({ length: Math.min(count, list.length) }, () => left.splice(below(left.length), 1)[0]);
  };
  return { below, pick, some, maybe: (share) => random() < share };
}

/** A page's `holder` is its source. Each sentence has two made-up words, one of `words` and one of `partners`. */
export function randomIntranet(seed) {
  const chance = chanceOf(seed);
  const writer = writerOf(chance);
  const { below, pick, some, maybe } = chance;
  const readers = () => some(READERS, 1 + below(2));
  const web = webPages(chance, writer);
  const records = Array.from({ length: 6 }, (_, i) => ({
    ...(i === 0 ? writer.copyOf(pick(web)) : writer.page()),
    holder: "records",
    path: `ticket:${i}`,
    readers: maybe(0.6) ? readers() : undefined,
    meta: { queue: pick(["red", "green", "blue"]) },
  }));
  const folderModes = { "": 0o755, staff: pick([0o755, 0o750]), "staff/board": pick([0o755, 0o750, 0o700]) };
  const pages = [...web, ...records, ...files(chance, writer, Object.keys(folderModes))];
  const intranet = {
    pages,
    folderModes,
    /** Whether the team's site lies within the wiki, so that both hold its pages. */
    isTeamInWiki: maybe(0.5),
    teamReaders: readers(),
    restrictions: some(Object.keys(GLOBS), 3 + below(3)).map((match) => ({ match, readers: readers() })),
    pins: Object.fromEntries(some(COMMON_WORDS, 4).map((word) => [word, pick(web)])),
    synonyms: [["salary", "wage"], ...some(pages, 3).map(({ words }) => [writer.word(), words[0]])],
    visitor: [pick(USERS), ...some(GROUPS, below(3))],
  };
  showImagesOnce(pages.filter((page) => mayRead(intranet, page, intranet.visitor)));
  return intranet;
}

/** Scores choose among the pages that show one image, so just one of these keeps it. Hidden pages may show it too. */
function showImagesOnce(pages) {
  const shown = new Set();
  for (const page of pages.filter(({ images }) => images))
    page.images = page.images.filter(({ path, file = path }) => !shown.has(file) && shown.add(file));
}

/** Another visitor, who has just the names that `visitor` lacks. */
export function colleagueOf(visitor) {
  return [USERS.find((user) => !visitor.includes(user)), ...GROUPS.filter((group) => !visitor.includes(group))];
}

export function mayRead({ restrictions, teamReaders, folderModes }, page, visitor) {
  const admits = (readers) =>
    readers.some((reader) =>
      visitor.some((name) => name === reader || (reader === "user:*@example.com" && name.endsWith("@example.com"))),
    );
  if (page.holder === "records") return page.readers === undefined || admits(page.readers);
  if (page.holder === "share") {
    const above = Object.entries(folderModes).filter(([folder]) => folder === "" || page.path.startsWith(`${folder}/`));
    const isOpen = (mode) => mode & 0o004 || (mode & 0o040 && admits([FILE_GROUP])) || admits([FILE_OWNER]);
    return [page.mode, ...above.map(([, mode]) => mode)].every(isOpen);
  }
  if (page.holder === "team" && !admits(teamReaders)) return false;
  return restrictions.every(({ match, readers }) => !GLOBS[match].test(page.path) || admits(readers));
}

function writerOf({ below, pick, maybe }) {
  const made = [];
  const syllable = () => pick("bdfgklmprtvz") + pick("aiou");
  /** Many are a letter or an ending away from an earlier one, so that they compete in spelling and suggestions. */
  const word = () => {
    const start = made.length > 0 && maybe(0.3) ? pick(made).slice(0, pick([4, 7])) : syllable() + syllable();
    const next = start.length === 7 ? start + pick("aiou") : start + syllable() + syllable();
    if (made.includes(next)) return word();
    made.push(next);
    return next;
  };
  const shared = Array.from({ length: 12 }, word);
  const ideographs = () => Array.from({ length: 4 }, () => pick("会議給与予算人事")).join("");
  /** A text, and a query that is read in another way if some page has that text. */
  const oddity = () => {
    const [a, b, common, cjk] = [pick(shared), pick(shared), pick(COMMON_WORDS), ideographs()];
    const [text, query] = pick([
      [`${a}${b}`, `${a} ${b}`],
      [`${a}${b}`, b],
      [`${a} ${b}`, `${a}${b}`],
      [`${a}-${b}`, `${a}${b}`],
      [a + b[0].toUpperCase() + b.slice(1), `${a} ${b}`],
      [`${common} -${a}`, `${common} -${a}`],
      [`--${a}`, `--${a}`],
      [cjk, cjk.slice(1)],
    ]);
    return { text, query, words: [a, b] };
  };
  const page = (language = "en") => {
    const odd = oddity();
    const words = [word(), word(), word(), pick(shared)];
    const partners = words.map(() => word());
    const sentence = (own, i) => SENTENCES[language](own, pick(COMMON_WORDS), partners[i]);
    return {
      language,
      words,
      partners,
      title: `${words[0]} ${pick(COMMON_WORDS)}`,
      heading: words[1],
      odd,
      paragraphs: [...words.map(sentence), `${word()} ${odd.text} ${word()}.`],
      date: maybe(0.4) ? `${2019 + below(6)}-0${1 + below(9)}-1${below(9)}` : null,
      links: [],
      images: [],
    };
  };
  /** The same text, or nearly. */
  const copyOf = (original) => {
    const added = maybe(0.7) ? [word()] : [];
    const paragraphs = original.paragraphs.map((text, i) => [text, ...(i === 3 ? added : [])].join(" "));
    const { language, title, heading, date, partners, odd } = original;
    return {
      language,
      title,
      heading,
      date,
      paragraphs,
      partners,
      odd,
      words: [...original.words, ...added],
      links: [],
      images: [],
    };
  };
  return { word, page, copyOf };
}

function webPages({ below, pick, some, maybe }, { word, page, copyOf }) {
  const at = (holder, path, content) => ({ ...content, holder, path });
  const name = (i) => `${maybe(0.2) ? "draft-" : ""}p${i}`;
  const plain = [
    ...Array.from({ length: 14 }, (_, i) => at("wiki", `/${pick(FOLDERS)}/${name(i)}`, page(maybe(0.2) ? "de" : "en"))),
    ...Array.from({ length: 4 }, (_, i) => at("team", `/team/${name(i)}`, page())),
  ];
  const copies = some(plain, 3).map((original, i) => at("wiki", `/${pick(FOLDERS)}/copy${i}`, copyOf(original)));
  const manual = page();
  const versions = ["1.0", "2.0", "3.0"]
    .slice(0, 2 + below(2))
    .map((v) => at("wiki", `/docs/${v}/setup`, copyOf(manual)));
  const translated = (english, german) => {
    const pair = [at("wiki", english, page("en")), at("wiki", german, page("de"))];
    pair[1].title = pair[0].title;
    return pair;
  };
  const byHreflang = translated(`/${pick(FOLDERS)}/leave`, `/${pick(FOLDERS)}/urlaub`);
  for (const [i, own] of byHreflang.entries()) own.alternate = byHreflang[1 - i];
  const homes = [at("wiki", "/", page()), at("team", "/team/", page())];
  const pages = [...homes, ...plain, ...copies, ...versions, ...translated("/en/guide", "/de/guide"), ...byHreflang];

  for (const from of [...homes, ...plain]) {
    // Each link's text is on no other page, so a hit for it comes by that link alone.
    from.links = some(pages, below(4)).map((to) => ({ to, text: word(), isRedirected: maybe(0.3) }));
    // A crawl follows only its own site's redirects, so it would know this one only if some other page linked to it.
    for (const link of from.links) link.isRedirected &&= link.to.holder === from.holder;
    if (maybe(0.4)) from.images = [{ path: `/pictures/photo${below(5)}.gif`, alt: `${word()} ${pick(COMMON_WORDS)}` }];
  }
  return pages;
}

function files({ below, pick, some, maybe }, { word, page }, folders) {
  const at = (name, content) => ({
    ...content,
    holder: "share",
    path: [pick(folders), name].filter(Boolean).join("/"),
    mode: pick([0o644, 0o644, 0o640, 0o600]),
  });
  const texts = Array.from({ length: 7 }, (_, i) => at(`note${i}.${pick(["md", "md", "txt", "html"])}`, page()));
  const pictures = Array.from({ length: 3 }, word).map((name) => at(`${name}.gif`, { words: [name], isPicture: true }));
  for (const from of texts.filter(({ path }) => !path.endsWith(".txt"))) {
    from.links = some(texts, below(3)).map((to) => ({ to, text: word() }));
    if (maybe(0.5)) from.images = [{ file: pick(pictures), alt: `${word()} ${pick(COMMON_WORDS)}` }];
  }
  return [...texts, ...pictures];
}
