import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { contentOf, openSegment as open } from "../../../test/support/segments.ts";
import { randomOf } from "../../../test/support/site.ts";
import { buildLinkLayer } from "../../index/build.ts";
import { mergeSegments } from "../../index/merge.ts";
import { planQuery } from "../query/plan.ts";
import { IndexSnapshot } from "../snapshot.ts";
import { TUNING } from "../tuning.ts";
import { SegmentVocabulary } from "../vocabulary.ts";
import { urlOf } from "./collector.ts";
import { ImpactCache } from "./impact-cache.ts";
import { matchesIn } from "./matches.ts";
import { retrieve } from "./retrieve.ts";
import { ScorerFactory } from "./scorer-factory.ts";

// No two of these share a stem, so a plain search of the text can say which documents match.
const WORDS = Array.from({ length: 40 }, (_, i) => `w${"abcde"[i % 5]}${"bcdfghjk"[Math.floor(i / 5)]}`);
const DOC_COUNT = 2500;

function makeDocuments(seed) {
  const random = randomOf(seed);
  const words = (most) =>
    Array.from(
      { length: Math.floor(random() ** 2 * most) },
      () => WORDS[Math.floor(random() ** 3 * WORDS.length)],
    ).join(" ");
  return Array.from({ length: DOC_COUNT }, (_, id) => {
    // Identical documents make ties, and the growing length gives each segment its own averages.
    const texts = id % 9 === 0 ? ["", "", "wab wbb"] : [words(5), words(4), words(10 + id / 20)];
    const extras =
      id % 9 === 0
        ? { anchor: "", popularity: 0, quality: 1 }
        : { anchor: random() < 0.2 ? words(3) : "", popularity: random(), quality: 1 - random() ** 8 / 2 };
    return { id, key: `doc:${Math.floor(random() * 1e9)}-${id}`, texts, isDeleted: random() < 0.15, ...extras };
  });
}

function toSegment(unsorted) {
  const documents = unsorted.toSorted((a, b) => (a.key < b.key ? -1 : 1));
  const content = contentOf(
    documents.map(({ key, id, quality, texts: [title, heading, body] }) => {
      const blocks = [
        { kind: "heading", text: heading },
        { kind: "text", text: body },
      ];
      return { key, id, quality, title, blocks };
    }),
  );
  const segment = open(
    content,
    buildLinkLayer(documents.map(({ anchor, popularity }) => ({ language: "en", popularity, anchors: [[anchor, 3]] }))),
  );
  for (const [doc, { isDeleted }] of documents.entries()) if (isDeleted) segment.deleted.add(doc);
  return segment;
}

function merged(segments) {
  const { content, linkLayer } = mergeSegments(segments, TUNING);
  return open(content, linkLayer);
}

function top(snapshot, query, match, size, countUpTo, shortlister) {
  const scorerFactory = new ScorerFactory(new SegmentVocabulary(snapshot), undefined, match === "auto" ? 0.2 : 0);
  const plan = planQuery(scorerFactory.vocabulary, { query, match, filter: "", synonyms: [] });
  const { candidates, total } = retrieve(scorerFactory, plan, match === "all", { size, countUpTo }, shortlister);
  return { total, hits: candidates.map((candidate) => [urlOf(candidate), candidate.score]) };
}

function unscored(snapshot, query, match) {
  const scorerFactory = new ScorerFactory(new SegmentVocabulary(snapshot), undefined, 0);
  const plan = planQuery(scorerFactory.vocabulary, { query, match, filter: "", synonyms: [] });
  const keys = snapshot.views.flatMap((view) => {
    const docs = matchesIn(scorerFactory, view, plan, match === "all");
    return Array.from({ length: view.docCount }, (_, doc) => (docs.has(doc) ? view.urlOf(doc) : [])).flat();
  });
  return keys.sort().join();
}

// Each part of a query, with a plain test of whether a document has it.
const has = (texts, words) => texts.some((text) => ` ${text} `.includes(` ${words} `));
const word = fc.oneof(fc.constantFrom(...WORDS.slice(0, 4)), fc.constantFrom(...WORDS));
const plain = word.map((text) => ({ text, test: (doc) => has([...doc.texts, doc.anchor], text) }));
const phrase = fc
  .array(word, { minLength: 2, maxLength: 3 })
  .map((words) => ({ text: `"${words.join(" ")}"`, test: (doc) => has(doc.texts, words.join(" ")) }));
const prefix = word.map((text) => ({
  text: `${text.slice(0, 2)}*`,
  test: (doc) => doc.texts.some((own) => own.includes(text.slice(0, 2))),
}));
const both = fc
  .tuple(plain, fc.oneof(plain, phrase))
  .map(([a, b]) => ({ text: `(${a.text} ${b.text})`, test: (doc) => a.test(doc) && b.test(doc) }));
const either = fc
  .tuple(fc.oneof(plain, both), fc.oneof(plain, phrase))
  .map(([a, b]) => ({ text: `${a.text} OR ${b.text}`, test: (doc) => a.test(doc) || b.test(doc) }));
const condition = fc.oneof(
  word.map((text) => ({ text: `-${text}`, test: (doc) => !has(doc.texts, text) })),
  phrase.map(({ text, test: inner }) => ({ text: `-${text}`, test: (doc) => !inner(doc) })),
  word.map((text) => ({ text: `intitle:${text}`, test: (doc) => has([doc.texts[0]], text) })),
  fc.nat(9).map((digit) => ({ text: `inurl:${digit}-`, test: (doc) => doc.key.includes(`${digit}-`) })),
);
const queries = fc
  .record({
    items: fc.array(fc.oneof(plain, plain, plain, phrase, prefix, either), { minLength: 1, maxLength: 5 }),
    conditions: fc.oneof(fc.constant([]), fc.array(condition, { maxLength: 2 })),
    match: fc.constantFrom("any", "all", "auto"),
  })
  .map((query) => ({ ...query, text: [...query.items, ...query.conditions].map(({ text }) => text).join(" ") }));

describe.each([1, 2])("corpus %i", (seed) => {
  const documents = makeDocuments(seed);
  const segments = [0, 1200, 1203, 1900].map((start, i, starts) => toSegment(documents.slice(start, starts[i + 1])));
  const layouts = {
    "separate segments with deletions": IndexSnapshot.of(segments),
    "partly merged": IndexSnapshot.of([merged([segments[0], segments[3]]), segments[1], segments[2]]),
    "wholly merged": IndexSnapshot.of([merged([merged(segments.slice(0, 2)), ...segments.slice(2)])]),
  };

  test.each(Object.keys(layouts))(
    "pruned search equals exhaustive search, which equals a scan of the text: %s",
    (layout) => {
      let passedOver = 0;
      fc.assert(
        fc.property(queries, fc.constantFrom(1, 10, 100), ({ text, items, conditions, match }, size) => {
          const exhaustive = top(layouts[layout], text, match, DOC_COUNT, Number.POSITIVE_INFINITY);
          const matches = (doc) =>
            items[match === "all" ? "every" : "some"](({ test: holds }) => holds(doc)) &&
            conditions.every(({ test: holds }) => holds(doc));
          const expected = documents.filter((doc) => !doc.isDeleted && matches(doc)).map(({ key }) => key);
          expect(
            exhaustive.hits
              .map(([key]) => key)
              .sort()
              .join(),
          ).toBe(expected.sort().join());
          const pruned = top(layouts[layout], text, match, size, 0);
          expect(pruned.hits).toEqual(exhaustive.hits.slice(0, size));
          expect(pruned.total).toBeLessThanOrEqual(exhaustive.total);
          expect(unscored(layouts[layout], text, match)).toBe(expected.join());
          const counted = top(layouts[layout], text, match, size, 300);
          expect([counted.hits, Math.min(counted.total, 301)]).toEqual([pruned.hits, Math.min(exhaustive.total, 301)]);
          passedOver += exhaustive.total - pruned.total;
        }),
        { numRuns: 80 },
      );
      expect(passedOver).toBeGreaterThan(5000);
    },
  );

  test("a search through quantised impacts equals one without, whatever was searched before", () => {
    const cache = new ImpactCache();
    const lengths = [];
    const shortlisterOf = (snapshot) => ({
      shortlist(...asked) {
        const windows = cache.of(snapshot).shortlist(...asked);
        if (windows) lengths.push(windows.length);
        return windows;
      },
    });
    const texts = fc.oneof(
      { arbitrary: fc.array(word, { minLength: 1, maxLength: 20 }).map((words) => words.join(" ")), weight: 4 },
      { arbitrary: queries.map(({ text }) => text), weight: 1 },
    );
    for (const snapshot of Object.values(layouts))
      fc.assert(
        fc.property(
          texts,
          fc.constantFrom("any", "all", "auto"),
          fc.integer({ min: 0, max: 4 }),
          (text, match, size) => {
            const found = top(snapshot, text, match, size, 0, shortlisterOf(snapshot));
            expect(found.hits).toEqual(top(snapshot, text, match, size, 0).hits);
            expect(found).toEqual(top(snapshot, text, match, size, 0, new ImpactCache().of(snapshot)));
          },
        ),
        { numRuns: 200 },
      );
    expect(lengths.length).toBeGreaterThan(200);
    expect(lengths.sort((a, b) => a - b)[lengths.length >> 1]).toBeLessThan(20);
  });

  test("impacts do not outlive their snapshot, even if its words weigh the same", () => {
    const [cache, segment] = [new ImpactCache(), toSegment(documents)];
    const best = (snapshot, shortlister) => top(snapshot, "wab wcb", "any", 2, 0, shortlister).hits;
    for (let round = 0; round < 20; round++) {
      const snapshot = IndexSnapshot.of([segment]);
      const expected = best(snapshot);
      for (let search = 0; search < 3; search++) expect(best(snapshot, cache.of(snapshot))).toEqual(expected);
      for (const [url] of expected) segment.deleted.add(snapshot.find(url).doc);
    }
  });

  test("the kernel scores a window as the scorers do one document, also where only the best word counts", () => {
    const snapshot = layouts["partly merged"];
    const choice = fc.array(fc.tuple(word, fc.integer({ min: 1, max: 9 })), { minLength: 1, maxLength: 3 });
    fc.assert(
      fc.property(fc.array(choice, { minLength: 1, maxLength: 3 }), fc.boolean(), (choices, needsAll) => {
        const scorerFactory = new ScorerFactory(new SegmentVocabulary(snapshot), undefined, 0.2);
        const toClause = ([text, weight]) => ({ kind: "word", weight, exact: [text], stems: [] });
        const items = choices.map((words) => ({ clause: { kind: "best", clauses: words.map(toClause) } }));
        const expected = snapshot.views.flatMap((view) => {
          const scorers = items.map(({ clause }) => scorerFactory.scorer(clause, view, true));
          return Array.from(view.priors.values, (prior, doc) => {
            const scores = scorers.flatMap((scorer) => (scorer.matches(doc) ? scorer.score(doc) : []));
            const isMatch = scores.length >= (needsAll ? scorers.length : 1) && !view.segment.deleted.has(doc);
            return isMatch ? scores.reduce((a, b) => a + b) * prior : [];
          }).flat();
        });
        const plan = { items, extras: [], conditions: [] };
        const { candidates } = retrieve(scorerFactory, plan, needsAll, { size: 20, countUpTo: 0 });
        expect(candidates.map(({ score }) => score)).toEqual(expected.sort((a, b) => b - a).slice(0, 20));
      }),
      { numRuns: 60 },
    );
  });

  test("the commonest completion is found if it is common enough", () => {
    const vocabulary = new SegmentVocabulary(layouts["separate segments with deletions"]);
    for (const start of ["w", "wa", "wc", "wek"]) {
      const [commonest] = vocabulary.completionsOf(start);
      for (const least of [0, 2, commonest[1]])
        expect(vocabulary.commonestCompletionOf(start, least)).toEqual(commonest);
    }
  });

  test("a merge scores as an index that was built at once", () => {
    const fresh = IndexSnapshot.of([toSegment(documents.filter(({ isDeleted }) => !isDeleted))]);
    fc.assert(
      fc.property(
        queries,
        ({ text, match }) =>
          void expect(top(layouts["wholly merged"], text, match, 20, 0).hits).toEqual(
            top(fresh, text, match, 20, 0).hits,
          ),
      ),
      { numRuns: 60 },
    );
  });
});
