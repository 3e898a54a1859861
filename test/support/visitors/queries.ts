// What a curious visitor might type to learn of the pages that are hidden from them.
import { COMMON_WORDS, chanceOf } from "./random-intranet.ts";

const wordsOf = ({ title, words, partners = [], odd, links = [], images = [] }) => [
  ...(title?.split(" ", 1) ?? []),
  ...words,
  ...partners,
  ...(odd?.words ?? []),
  ...links.map(({ text }) => text),
  ...images.map(({ alt }) => alt.split(" ")[0]),
];

/** The words that only the `hidden` pages have. */
export function secretsOf(visible, hidden) {
  const known = new Set(visible.flatMap(wordsOf));
  return [...new Set(hidden.flatMap(wordsOf))].filter((word) => !known.has(word));
}

export function randomQueries(seed, { pages, pins, synonyms }, visible, urlOf) {
  const { below, pick, some } = chanceOf(seed + 1_000_000);
  const hidden = pages.filter((page) => !visible.includes(page));
  const secrets = secretsOf(visible, hidden);
  const own = () => pick(visible.flatMap(wordsOf));
  const secret = () => pick(secrets) ?? own();
  const common = () => pick(COMMON_WORDS);
  const misspelt = (word) => {
    const at = 1 + below(word.length - 1);
    return word.slice(0, at) + pick(["", "e", `${word[at]}${word[at]}`]) + word.slice(at + 1);
  };
  const times = (count, make) => Array.from({ length: count }, make);
  const linkTexts = (from, to) =>
    some(
      from.flatMap(({ links = [] }) => links.filter((link) => to.includes(link.to)).map(({ text }) => text)),
      3,
    );
  const filters = [
    ...["wiki", "team", "share", "records", "nowhere"].map((name) => `source:${name}`),
    ...["site:127.0.0.1", "inurl:/hr/", "inurl:board", "lang:de", "filetype:md", "filetype:record", "after:2022"],
    ...["meta.queue:red", "-source:wiki", "-source:team", `intitle:${secret()}`, `-${secret()}`, secret()],
  ];
  /** Of pages that have a copy, a version or a translation. */
  const sharedTitles = pages.filter(
    (page) => page.title && pages.some((other) => other !== page && other.title === page.title),
  );
  const words = [
    ...times(4, secret),
    ...times(3, own),
    ...times(3, common),
    ...times(4, () => misspelt(secret())),
    ...times(2, () => misspelt(own())),
    ...linkTexts(hidden, visible),
    ...linkTexts(visible, hidden),
    ...linkTexts(visible, visible),
    ...some(sharedTitles, 5).map(({ words }) => words[0]),
    ...[...some(hidden, 6), ...some(visible, 2)].flatMap(({ odd }) => odd?.query ?? []),
    ...Object.keys(pins),
    ...synonyms.map(([word]) => word),
    // No page has these two, which are found by meaning alone.
    "automobile",
    "wireguard",
    "time sheet",
    `${common()} ${secret()}`,
    `${own()} ${secret()}`,
    `${common()} ${misspelt(secret())}`,
    `${own()} OR ${secret()}`,
    `${own()} -${secret()}`,
    `"the ${secret()} is kept"`,
    `${secret().slice(0, 4)}*`,
    `${secret().slice(0, 2)}*`,
    ...some(hidden, 2).map(urlOf),
  ];
  const prefixes = [
    ...times(6, () => secret().slice(0, 1 + below(7))),
    ...times(3, () => own().slice(0, 1 + below(4))),
    ...times(2, () => `${common()} ${secret().slice(0, 1 + below(3))}`),
    misspelt(secret()),
    `${own()} `,
  ];
  // Scores choose among several passages, so no question has more than one in the visitor's pages.
  const askOf = (from, spell = (word) => word) => {
    const { words, partners } = pick(from.filter(({ isPicture }) => !isPicture)) ?? visible[0];
    const sentence = below(3);
    return `Is the ${spell(words[sentence])} with the ${partners[sentence]}?`;
  };
  const questions = [
    ...[visible, hidden].flatMap((from) => [askOf(from), askOf(from, misspelt)]),
    `Where is the ${secret()} kept?`,
    ...linkTexts(hidden, visible)
      .slice(0, 1)
      .map((word) => `What is the ${word}?`),
  ];
  const images = [
    ...some(
      pages.flatMap(({ images = [] }) => images),
      6,
    ).map(({ alt }) => alt.split(" ")[0]),
    ...pages.filter(({ isPicture }) => isPicture).map(({ words }) => words[0]),
    "photo*",
    common(),
  ];
  const respelt = (url) => [
    `${url}#more`,
    url.replace(/^\w+:\/\//, ""),
    url.replace(/\/(\w)(?=[^/]*$)/, (_, letter) => `/%${letter.charCodeAt(0).toString(16)}`),
  ];
  const urls = [...pages.map(urlOf), ...some(hidden, 5).map(urlOf).flatMap(respelt)];
  return { words, prefixes, filters, questions, images, urls, common, pick, some };
}
