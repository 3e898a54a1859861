import fc from "fast-check";
import { expect, test } from "vitest";
import { randomOf } from "../../test/support/site.ts";
import { ByteReader } from "../base/bytes.ts";
import { IntList } from "../base/int-list.ts";
import { TUNING } from "../search/tuning.ts";
import { emptyColumns, StoredColumns, writeColumns } from "./columns.ts";
import { DocSet } from "./doc-set.ts";
import { countIn, FIELD_COUNT, LENGTHS, lengthCode, sumOfMarks, withOccurrence } from "./fields.ts";
import { Outline, OutlineWriter } from "./outline.ts";
import { END } from "./postings/format.ts";
import { gapWidth } from "./postings/positions.ts";
import { BlockMaxBounds, Bm25fFieldWeigher, BY_COUNT, greatestRatio } from "./postings/weights.ts";
import { SortedTableReader } from "./table/reader.ts";
import { SortedTableWriter } from "./table/writer.ts";
import { stemTerm } from "./terms/format.ts";
import { TermDictionary } from "./terms/reader.ts";
import { TermDictionaryWriter } from "./terms/writer.ts";

const DOC_COUNT = 3000;

function dictionaryOf(fill, lengths = new Uint8Array(FIELD_COUNT), weighting = BY_COUNT, extents = undefined) {
  const blobs = [];
  const writer = new TermDictionaryWriter(blobs, new Bm25fFieldWeigher(lengths, weighting));
  fill(writer);
  return new TermDictionary(
    (blob) => blobs[blob],
    writer.finish(),
    () => extents,
  );
}

test("postings round-trip at every width and length, with any outliers", () => {
  const below = (width) => fc.integer({ min: 0, max: 2 ** width - 1 });
  const numbers = (widest, weight) =>
    fc
      .tuple(fc.nat(widest), fc.nat(widest))
      .map(([usual, rare]) => fc.oneof({ arbitrary: below(usual), weight }, { arbitrary: below(rare), weight: 1 }));
  const lists = fc
    .constantFrom(3, 40)
    .chain((weight) => fc.tuple(numbers(21, weight), numbers(30, weight), numbers(16, weight)))
    .chain((columns) =>
      fc.oneof(
        ...[9, 300].map((maxLength) => fc.array(fc.tuple(...columns), { minLength: 1, maxLength, size: "max" })),
      ),
    );
  fc.assert(
    fc.property(lists, (list) => {
      let doc = -1;
      const postings = list.map(([gap, count, marks]) => {
        doc += gap + 1;
        return [doc, count + 1, marks];
      });
      const cursor = dictionaryOf((writer) => {
        for (const posting of postings) writer.postings.add(...posting);
        writer.endKey("word");
      })
        .get("word")
        .cursor();
      const read = [];
      while (cursor.next() !== END) read.push([cursor.doc, cursor.count, cursor.marks]);
      expect(read).toEqual(postings);
    }),
    { numRuns: 300 },
  );
});

test("marks count up to 15 in each field, and the rest as body", () => {
  fc.assert(
    fc.property(fc.array(fc.nat(FIELD_COUNT - 1), { maxLength: 120, size: "max" }), (fields) => {
      const marks = fields.reduce(withOccurrence, 0);
      const counts = [1, 2, 3, 4].map((field) => Math.min(15, fields.filter((other) => other === field).length));
      const inBody = counts.reduce((rest, count) => rest - count, fields.length);
      expect([0, 1, 2, 3, 4].map((field) => countIn(field, fields.length, marks))).toEqual([inBody, ...counts]);
      const [first, second] = [0, 1].map((half) => fields.filter((_, i) => i % 2 === half).reduce(withOccurrence, 0));
      expect(sumOfMarks(first, second)).toBe(marks);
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
        const blobs = [];
        const writer = new SortedTableWriter(blobs);
        for (const [row, text] of keys.entries()) writer.add(text, valueFor(row));
        const root = writer.finish();
        const table = new SortedTableReader((blob) => blobs[blob], root);
        const cursor = table.cursor();
        for (const probe of [...probes, ...unsorted.slice(0, 40)]) {
          const value = keys.includes(probe) ? valueFor(keys.indexOf(probe)) : undefined;
          expect(table.get(probe)?.bytes(value?.length ?? 0)).toEqual(value);
        }
        const scanned = [];
        while (cursor.next()) scanned.push(cursor.key);
        expect(scanned).toEqual(keys);
        for (const probe of probes)
          expect(cursor.seek(probe) ? cursor.key : undefined).toBe(keys.find((text) => text >= probe));
        for (const text of unsorted.slice(0, 20)) {
          const row = keys.indexOf(text);
          expect([cursor.moveTo(row).key, cursor.valueBytes()]).toEqual([text, valueFor(row)]);
        }
      },
    ),
    { numRuns: 40 },
  );
});

const WRITTEN = { ...TUNING, averages: [300, 8, 20, 10, 5] };

function writePostings(seed, density) {
  const random = randomOf(seed);
  const lengths = Uint8Array.from({ length: DOC_COUNT * FIELD_COUNT }, () => 1 + random() * 160);
  const extents = Uint8Array.from({ length: DOC_COUNT }, () => 130 + random() * 120);
  const postings = [];
  for (let doc = 0; doc < DOC_COUNT; doc++) {
    if (random() > density && (postings.length > 0 || doc < DOC_COUNT - 1)) continue;
    const count = 1 + Math.floor(random() ** 12 * 400);
    const positions = Array.from({ length: count }, () => Math.floor(random() * 50_000)).sort((a, b) => a - b);
    const marks = positions.reduce(
      (all) => withOccurrence(all, random() < 0.1 ? Math.floor(random() * FIELD_COUNT) : 0),
      0,
    );
    postings.push({ doc, count, marks, positions });
  }
  const fill = (writer) => {
    for (const { doc, count, marks, positions } of postings) {
      writer.postings.add(doc, count, marks);
      writer.postings.positions.add(Int32Array.from(positions), 0, count, gapWidth(extents[doc], count));
    }
    writer.endKey("word");
  };
  return { postings, lengths, entry: dictionaryOf(fill, lengths, WRITTEN, extents).get("word") };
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
    { numRuns: 40 },
  );
});

test("no posting outweighs its block's bound, whatever the average lengths", () => {
  const averages = fc.array(fc.integer({ min: 1, max: 5000 }), { minLength: FIELD_COUNT, maxLength: FIELD_COUNT });
  fc.assert(
    fc.property(fc.nat(), densities, averages, (seed, density, average) => {
      const { postings, lengths, entry } = writePostings(seed, density);
      const actual = { ...TUNING, averages: average };
      const weigher = new Bm25fFieldWeigher(
        lengths,
        actual,
        greatestRatio(
          actual,
          WRITTEN,
          average.map(() => LENGTHS[161]),
        ),
      );
      const bounds = new BlockMaxBounds(entry.list(), weigher);
      const over = postings.filter(
        ({ doc, count, marks }) => weigher.weigh(doc, count, marks) > bounds.measure(doc, doc) * (1 + 1e-9),
      );
      expect(over).toEqual([]);
    }),
    { numRuns: 30 },
  );
});

test("a stem keeps its forms, may stand for its only one, and shares a row with the word that is spelt like it", () => {
  const dictionary = dictionaryOf((writer) => {
    writer.postings.add(0, 2, 0);
    writer.endStem("die", "en", ["died", "dying"]);
    writer.addAlias("die", "de", "die");
    writer.postings.add(3, 1, 0);
    writer.endKey("die");
    writer.addAlias("fli", "en", "flies");
    writer.endKey("fli");
    writer.postings.add(7, 1, 0);
    writer.endKey("flies");
    writer.addAlias("lose", "en", "losing");
    writer.endKey("lose");
    writer.addAlias("tea", "en", "tea");
    writer.postings.add(9, 1, 0);
    writer.endKey("tea");
  });
  const found = (term) => dictionary.get(term) && [dictionary.get(term).forms, dictionary.get(term).cursor().next()];
  expect(["die", "fli", "lose", "tea"].map((stem) => found(stemTerm("en", stem)))).toEqual([
    [["died", "dying"], 0],
    [["flies"], 7],
    undefined,
    [["tea"], 9],
  ]);
  expect(["die", "tea"].map((stem) => found(stemTerm("de", stem)))).toEqual([[["die"], 3], undefined]);
  expect([found("die"), found("fli")]).toEqual([[[], 3], undefined]);
  expect(Array.from(dictionary.startingWith("f"), ({ term }) => term)).toEqual(["flies"]);
});

test("an outline round-trips", () => {
  fc.assert(
    fc.property(
      fc.array(fc.tuple(fc.nat(5), fc.nat(5000), fc.nat(300), fc.nat(50), fc.nat(127))),
      fc.uint8Array(),
      (steps, payload) => {
        const writer = new OutlineWriter();
        const at = { position: 0, block: 0 };
        const labels = steps.map(([kind, gap, length, blocks, nameHash]) => {
          at.position += gap;
          at.block += blocks;
          return { kind, length, nameHash, ...at };
        });
        for (const { kind, position, length, block, nameHash } of labels) {
          writer.addLabel(kind, position, length, block, nameHash);
          writer.addCheckpoint(position, block, length);
        }
        const record = writer.finish(new Uint8Array(32).fill(7), payload);
        const outline = new Outline(new ByteReader(Uint8Array.of(9, ...record, 9), 1), 1 + record.length);
        const read = [];
        for (const label = outline.labels(); label.next(); ) read.push({ ...label });
        expect([outline.payload().bytes(payload.length), read]).toEqual([payload, labels]);
        expect(outline.firstShown).toBe(labels[0]?.position ?? Number.POSITIVE_INFINITY);
        for (const { position } of labels) {
          const { block, length } = labels.findLast((label) => label.position === position);
          expect(outline.checkpointBefore(position)).toEqual({ position, block, offset: length });
        }
      },
    ),
  );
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
