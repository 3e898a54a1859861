import fc from "fast-check";
import { expect, test } from "vitest";
import { windowKernel } from "#kernels";
import { contentOf, keyOf, openSegment } from "../../test/support/segments.ts";
import { filler, randomOf } from "../../test/support/site.ts";
import { fold } from "../analysis/fold.ts";
import { loadStemmers, stemsOf } from "../analysis/stem.ts";
import { tokensOf } from "../analysis/tokens.ts";
import { ByteReader } from "../base/bytes.ts";
import { IntList } from "../base/int-list.ts";
import { loadTerm } from "../search/scoring/window-memory.ts";
import { TUNING } from "../search/tuning.ts";
import { buildLinkLayer } from "./build.ts";
import { emptyColumns, StoredColumns, writeColumns } from "./columns.ts";
import { DocSet } from "./doc-set.ts";
import { BODY, FIELD_COUNT } from "./field-format.ts";
import { countIn, LENGTHS, lengthCode, withOccurrence } from "./fields.ts";
import { mergeSegments } from "./merge.ts";
import { checkpointBefore, nameHashOf, Outline } from "./outline.ts";
import { DEFINITION_LABEL, HEADING_LABEL, ID_LABEL } from "./outline-format.ts";
import { END } from "./postings/format.ts";
import { Bm25fFieldWeigher, greatestRatio } from "./postings/weights.ts";
import { LinkLayerReader } from "./segment.ts";
import { similarity } from "./sketch.ts";
import { hasPositions, stemTerm } from "./terms/format.ts";

const DOC_COUNT = 1500;

const indexOf = (documents) => openSegment(contentOf(documents.map((one, i) => ({ key: keyOf(i), ...one })))).content;

function outlineOf({ documents }, doc) {
  const row = documents.cursor().moveTo(doc);
  return new Outline(row.value(), row.valueEnd);
}

function postingsOf(entry, withPositions) {
  const postings = [];
  for (const cursor = entry.cursor(); cursor.next() !== END; ) {
    const positions = new IntList();
    if (withPositions) cursor.readPositions(positions);
    postings.push({ doc: cursor.doc, count: cursor.count, marks: cursor.marks, positions: [...positions.view()] });
  }
  return postings;
}

/** By term, its postings, found in the plainest way. */
function invertPlainly(documents) {
  const terms = new Map();
  const add = (term, doc, field, position) => {
    const postings = terms.get(term) ?? terms.set(term, []).get(term);
    if (postings.at(-1)?.doc !== doc) postings.push({ doc, count: 0, marks: 0, positions: [] });
    const posting = postings.at(-1);
    posting.count++;
    posting.marks = withOccurrence(posting.marks, field);
    if (hasPositions(term)) posting.positions.push(position);
  };
  for (const [doc, { language, passages }] of documents.entries()) {
    let first = 1;
    for (const { text, field } of passages) {
      const tokens = tokensOf(text);
      for (const { text: token, form, position } of tokens) {
        add(form, doc, field, first + position);
        for (const stem of stemsOf(token, form, language)) add(stemTerm(language, stem), doc, field);
      }
      first += 1 + tokens.filter(({ kind }) => kind === "word" || kind === "character").length;
    }
  }
  return terms;
}

test("a segment has what a plain inversion gives, whether it was built at once or merged", async () => {
  await loadStemmers(["de"]);
  const words = "tea Tea teas die died dying Haus Häuser hauser addFruit a.b x_y 32GB 新幹線 café flies".split(" ");
  const text = fc.array(fc.constantFrom(...words), { maxLength: 40 }).map((all) => all.join(" "));
  const document = fc.record({
    language: fc.constantFrom("en", "en", "de"),
    passages: fc.array(fc.record({ text, field: fc.nat(FIELD_COUNT - 1) }), { maxLength: 3 }),
    segment: fc.nat(2),
    isDeleted: fc.constantFrom(false, false, true),
  });
  const corpus = fc.oneof(...[5, 400].map((maxLength) => fc.array(document, { maxLength, size: "max" })));
  fc.assert(
    fc.property(corpus, (all) => {
      const live = all.filter(({ isDeleted }) => !isDeleted);
      const segments = [0, 1, 2].map((number) => {
        const own = all.map((one, i) => ({ ...one, key: keyOf(i) })).filter(({ segment }) => segment === number);
        const segment = openSegment(contentOf(own));
        for (const [doc, { isDeleted }] of own.entries()) if (isDeleted) segment.deleted.add(doc);
        return segment;
      });
      const merged = openSegment(mergeSegments(segments, TUNING, { purges: true }).content).content;
      const expected = invertPlainly(live);
      for (const { dictionary } of [indexOf(live), merged]) {
        for (const [term, postings] of expected)
          expect(postingsOf(dictionary.get(term), hasPositions(term)), term).toEqual(postings);
        for (const term of invertPlainly(all).keys())
          if (!expected.has(term)) expect(dictionary.get(term)).toBeUndefined();
      }
    }),
    { numRuns: 40 },
  );
});

test("postings round-trip at every width and length, with any outliers", () => {
  const below = (width) => fc.integer({ min: 0, max: 2 ** width - 1 });
  const numbers = (widest, weight) =>
    fc
      .tuple(fc.nat(widest), fc.nat(widest))
      .map(([usual, rare]) => fc.oneof({ arbitrary: below(usual), weight }, { arbitrary: below(rare), weight: 1 }));
  const lists = fc
    .constantFrom(3, 40)
    .chain((weight) => fc.tuple(numbers(5, weight), numbers(30, weight)))
    .chain((columns) =>
      fc.oneof(
        ...[9, 300].map((maxLength) => fc.array(fc.tuple(...columns), { minLength: 1, maxLength, size: "max" })),
      ),
    );
  fc.assert(
    fc.property(lists, (list) => {
      const anchors = list.flatMap(([gap, count]) => [...Array(gap).fill([]), [["word", count + 1]]]);
      const { header, blobs } = buildLinkLayer(anchors.map((own) => ({ language: "en", popularity: 0, anchors: own })));
      const read = postingsOf(new LinkLayerReader(header, (blob) => blobs[blob]).dictionary.get("word"), false);
      expect(read.map(({ doc, count }) => [doc, count])).toEqual(
        anchors.flatMap(([own], doc) => (own ? [[doc, own[1]]] : [])),
      );
    }),
    { numRuns: 200 },
  );
});

test("marks count up to 15 in each field, and the rest as body", () => {
  fc.assert(
    fc.property(fc.array(fc.nat(FIELD_COUNT - 1), { maxLength: 120, size: "max" }), (fields) => {
      const marks = fields.reduce(withOccurrence, 0);
      const counts = [1, 2, 3, 4].map((field) => Math.min(15, fields.filter((other) => other === field).length));
      const inBody = counts.reduce((rest, count) => rest - count, fields.length);
      expect([0, 1, 2, 3, 4].map((field) => countIn(field, fields.length, marks))).toEqual([inBody, ...counts]);
    }),
  );
});

test("a length's code never stands for more, nor for much less", () => {
  fc.assert(
    fc.property(fc.nat(5_000_000), (length) => {
      expect(LENGTHS[lengthCode(length)]).toBeLessThanOrEqual(length);
      expect(LENGTHS[lengthCode(length)]).toBeGreaterThanOrEqual(length / 1.09);
    }),
  );
});

test("a table gives its rows back in order, by key and by number", () => {
  const key = fc.string({ unit: fc.constantFrom("a", "b", "é", "\u0001", "😀", "a".repeat(14)), maxLength: 6 });
  fc.assert(
    fc.property(
      fc.uniqueArray(key, { maxLength: 400, size: "max" }),
      fc.array(key),
      fc.nat(600),
      (unsorted, probes, padding) => {
        const keys = unsorted.toSorted();
        const valueFor = (row) => new Uint8Array((row * 7) % (padding + 1)).fill(row);
        const table = indexOf(keys.map((text, row) => ({ key: text, payload: valueFor(row) }))).documents;
        const payloadIn = (value, length) => value && new Outline(value, 0).payload().bytes(length);
        const cursor = table.cursor();
        for (const probe of [...probes, ...unsorted.slice(0, 40)]) {
          const value = keys.includes(probe) ? valueFor(keys.indexOf(probe)) : undefined;
          expect(payloadIn(table.get(probe), value?.length)).toEqual(value);
        }
        const scanned = [];
        while (cursor.next()) scanned.push(cursor.key);
        expect(scanned).toEqual(keys);
        for (const probe of probes)
          expect(cursor.seek(probe) ? cursor.key : undefined).toBe(keys.find((text) => text >= probe));
        for (const text of unsorted.slice(0, 20)) {
          const row = keys.indexOf(text);
          expect([cursor.moveTo(row).key, payloadIn(cursor.value(), valueFor(row).length)]).toEqual([
            text,
            valueFor(row),
          ]);
        }
      },
    ),
    { numRuns: 40 },
  );
});

function writePostings(seed, density) {
  const random = randomOf(seed);
  const textOf = (share) =>
    Array.from({ length: random() ** 8 * 600 + 1 }, () => (random() < share ? "w" : "x")).join(" ");
  const documents = Array.from({ length: DOC_COUNT }, (_, doc) => {
    const share = random() < density ? random() ** 4 : 0;
    const passages = [BODY, Math.floor(random() * FIELD_COUNT)].map((field) => ({ text: textOf(share), field }));
    return { language: "en", passages: doc === DOC_COUNT - 1 ? [{ text: "w", field: BODY }] : passages };
  });
  const { dictionary, columns, header } = indexOf(documents);
  return { postings: invertPlainly(documents).get("w"), lengths: columns.lengths, header, entry: dictionary.get("w") };
}

const densities = fc.constantFrom(0.001, 0.01, 0.043, 0.2, 1);

test("postings and positions round-trip under any mix of next and seek", () => {
  fc.assert(
    fc.property(
      fc.nat(),
      densities,
      fc.array(fc.oneof(fc.constant(0), fc.nat(20), fc.nat(600)), { minLength: 30, maxLength: 60 }),
      (seed, density, steps) => {
        const { postings, entry } = writePostings(seed, density);
        const cursor = entry.cursor();
        expect(entry.docFrequency).toBe(postings.length);
        for (const step of steps) {
          const target = cursor.doc + Math.max(1, step);
          const expected = postings.find(({ doc }) => doc >= target);
          expect(step === 0 ? cursor.next() : cursor.seek(target)).toBe(expected?.doc ?? END);
          if (!expected) break;
          const positions = new IntList();
          cursor.readPositions(positions);
          expect({
            doc: cursor.doc,
            count: cursor.count,
            marks: cursor.marks,
            positions: [...positions.view()],
          }).toEqual(expected);
        }
      },
    ),
    { numRuns: 12 },
  );
});

test("no posting outweighs its block's bound, whatever the average lengths", () => {
  const averages = fc.array(fc.integer({ min: 1, max: 5000 }), { minLength: FIELD_COUNT, maxLength: FIELD_COUNT });
  fc.assert(
    fc.property(fc.nat(), densities, averages, (seed, density, average) => {
      const { postings, lengths, header, entry } = writePostings(seed, density);
      const actual = { ...TUNING, averages: average };
      const weigher = new Bm25fFieldWeigher(
        lengths,
        actual,
        greatestRatio(actual, header.weighting, header.fieldMaxima),
      );
      // A single block has no stored bound.
      if (entry.list().blockCount === 1) return;
      const term = loadTerm(entry.list(), weigher.boundFactor, false, 0);
      const over = postings.filter(
        ({ doc, count, marks }) =>
          weigher.weigh(doc, count, marks) > windowKernel.measureWord(term, doc, doc) * (1 + 1e-9),
      );
      expect(over).toEqual([]);
    }),
    { numRuns: 10 },
  );
});

test("a stem keeps its forms, may stand for its only one, and shares a row with the word that is spelt like it", async () => {
  await loadStemmers(["de"]);
  const { dictionary } = indexOf([
    { title: "died dying" },
    { title: "die", language: "de" },
    { title: "flies" },
    { title: "tea" },
  ]);
  const found = (term) => dictionary.get(term) && [dictionary.get(term).forms, dictionary.get(term).cursor().next()];
  expect(["die", "fli", "lose", "tea"].map((stem) => found(stemTerm("en", stem)))).toEqual([
    [["died", "dying"], 0],
    [["flies"], 2],
    undefined,
    [["tea"], 3],
  ]);
  expect(["die", "tea"].map((stem) => found(stemTerm("de", stem)))).toEqual([[["die"], 1], undefined]);
  expect([found("die"), found("fli")]).toEqual([[[], 1], undefined]);
  expect(Array.from(dictionary.startingWith("f"), ({ term }) => term)).toEqual(["flies"]);
});

test("an outline has each label, and checkpoints from which the words can be counted", () => {
  const block = fc.oneof(
    fc.integer({ min: 1, max: 300 }).map((length) => ({ kind: "text", text: Array(length).fill("tea").join(" ") })),
    fc.constant({ kind: "heading", text: "Green tea" }),
    fc.constant({ kind: "definition", text: "addLeaf(kind)", anchor: "shop.Pot.addLeaf" }),
  );
  fc.assert(
    fc.property(fc.array(block, { maxLength: 40, size: "max" }), (blocks) => {
      const outline = outlineOf(indexOf([{ blocks }]), 0);
      const [labels, starts] = [[], []];
      let position = 1;
      for (const [index, { kind, text }] of blocks.entries()) {
        const nameHash = kind === "definition" ? nameHashOf(fold("addLeaf")) : 0;
        if (nameHash) labels.push({ kind: ID_LABEL, position, length: 3, block: index, nameHash });
        if (nameHash) position += 4;
        if (nameHash) labels.push({ kind: DEFINITION_LABEL, position, length: 1, block: index, nameHash });
        if (kind === "heading") labels.push({ kind: HEADING_LABEL, position, length: 2, block: index, nameHash });
        starts.push(position);
        position += 1 + text.split(/[ (]/).length;
      }
      const read = [];
      for (let reader = new ByteReader(outline.labels), at = 0, index = 0; !reader.done; ) {
        const [start, extent] = [reader.varint(), reader.varint()];
        at += start >> 3;
        index += (extent & 7) < 7 ? extent & 7 : 7 + reader.varint();
        read.push({
          kind: start & 7,
          position: at,
          length: extent >> 4,
          block: index,
          nameHash: extent & 8 && reader.varint(),
        });
      }
      expect([read, outline.firstShown]).toEqual([labels, starts[0] ?? Number.POSITIVE_INFINITY]);
      for (const start of starts) {
        const { position: at, block: index, offset } = checkpointBefore(outline.checkpoints, start);
        expect(start - at).toBeLessThan(140);
        expect(starts[index] + blocks[index].text.slice(0, offset).split(/[ (]/).length - 1).toBe(at);
      }
    }),
  );
});

test("sketches tell near copies from other texts", () => {
  const texts = [
    [filler(1, 400)],
    [filler(1, 400), "printed on Monday"],
    [filler(1, 200), filler(2, 200)],
    [filler(2, 400)],
  ];
  const index = indexOf(texts.map((own) => ({ blocks: own.map((text) => ({ kind: "text", text })) })));
  const likeness = (doc) => similarity(outlineOf(index, 0).sketch, outlineOf(index, doc).sketch);
  expect(likeness(1)).toBeGreaterThan(0.9);
  expect(likeness(2)).toBeLessThan(0.6);
  expect(likeness(3)).toBeLessThan(0.1);
});

test("columns round-trip", () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(), fc.double(), fc.nat(255))), (rows) => {
      const columns = emptyColumns(rows.length);
      for (const [doc, row] of rows.entries()) [columns.ids[doc], columns.dates[doc], columns.qualities[doc]] = row;
      const blobs = [];
      const { ids, dates, qualities, lengths, extents } = new StoredColumns(
        (blob) => blobs[blob],
        writeColumns(blobs, columns),
      );
      expect({ ids, dates, qualities, lengths, extents }).toEqual(columns);
    }),
  );
});

test("a set of documents finds its members", () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.nat(99)), fc.nat(110), (docs, from) => {
      const set = new DocSet(100);
      for (const doc of docs) set.add(doc);
      expect([set.count(), new DocSet(100, set.bits).firstFrom(from)]).toEqual([
        docs.length,
        Math.min(END, ...docs.filter((doc) => doc >= from)),
      ]);
    }),
  );
});
