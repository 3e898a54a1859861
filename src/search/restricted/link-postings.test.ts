import fc from "fast-check";
import { expect, test } from "vitest";
import { contentOf, keyOf, openSegment } from "../../../test/support/segments.ts";
import { randomOf } from "../../../test/support/site.ts";
import { buildLinkLayer } from "../../index/build.ts";
import { planQuery } from "../query/plan.ts";
import { retrieve } from "../scoring/retrieve.ts";
import { ScorerFactory } from "../scoring/scorer-factory.ts";
import { IndexSnapshot } from "../snapshot.ts";
import { SegmentVocabulary } from "../vocabulary.ts";
import { filteredTerm } from "./link-postings.ts";

const DOC_COUNT = 3000;
const content = contentOf(Array.from({ length: DOC_COUNT }, (_, doc) => ({ key: keyOf(doc), title: "page" })));

function segmentWith(weights) {
  const documents = weights.map((weight) => ({
    language: "en",
    popularity: 0,
    anchors: weight ? [["tea", weight]] : [],
  }));
  return openSegment(content, buildLinkLayer(documents));
}

function best(segment, size) {
  const vocabulary = new SegmentVocabulary(IndexSnapshot.of([segment]));
  const plan = planQuery(vocabulary, { query: "tea", match: "any", filter: "", synonyms: [] });
  const { candidates } = retrieve(new ScorerFactory(vocabulary, undefined, 0), plan, false, { size, countUpTo: 0 });
  return candidates.map(({ doc, score }) => [doc, score]);
}

test("filtered anchor text is searched as a link layer that never had the rest would be", () => {
  const shares = fc.constantFrom(0, 0.001, 0.002, 0.02, 0.043, 0.3, 0.99, 1);
  const property = fc.property(fc.integer(), shares, fc.constantFrom(5, DOC_COUNT), (seed, share, size) => {
    const random = randomOf(seed);
    const weights = Array.from({ length: DOC_COUNT }, () => 1 + Math.floor(random() ** 20 * 16));
    const isKept = weights.map(() => random() < share);
    const whole = segmentWith(weights);
    const { dictionary, popularity } = whole.linkLayer;
    const get = (term) => dictionary.get(term) && filteredTerm(dictionary.get(term), (doc) => isKept[doc]);
    const expected = best(segmentWith(weights.map((weight, doc) => (isKept[doc] ? weight : 0))), size);
    expect(expected).toHaveLength(Math.min(size, isKept.filter(Boolean).length));
    expect(best({ ...whole, linkLayer: { dictionary: { get }, popularity } }, size)).toEqual(expected);
  });
  fc.assert(property, { numRuns: 40, seed: 1 });
});
