import { addTo } from "../base/collections.ts";
import { interstitialOf } from "../document/interstitials.ts";
import type { StoredDocument } from "../document/stored-document.ts";
import type { TextMeasures } from "../index/layout.ts";
import { TUNING } from "../search/tuning.ts";
import { isGenerated } from "./generated-files.ts";

const MIN_WORDS = 30;
const MIN_LISTING_LENGTH = 500;

/** 1 up to `from`, falling in a straight line to `least` at `to`. */
function ramp(value: number, { from, to, least }: { from: number; to: number; least: number }): number {
  return 1 - (1 - least) * Math.min(1, Math.max(0, (value - from) / (to - from)));
}

/** From 0 to 1: how likely it is that a page is worth reading, whatever it is about. */
export function qualityOf(url: string, document: StoredDocument, measures: TextMeasures): number {
  const { head } = document;
  const blocks = { unlinkedLength: measures.length - measures.linkedLength, read: () => document.blocks() };
  if (head.type === "html" && interstitialOf(head, blocks) !== null) return TUNING.quality.interstitial;
  return (
    (isGenerated(url, document) ? TUNING.quality.generated : 1) *
    (head.type === "html" ? codeFactor(measures) : 1) *
    listingFactor(measures) *
    stuffingFactor(measures) *
    titleFactor(head.title)
  );
}

/** A page that is all links points to answers, and is seldom one. */
export function listingFactor({ length, linkedLength }: TextMeasures): number {
  return length === 0 ? 1 : ramp(linkedLength / length, TUNING.quality.linkShare);
}

/** A manual's "view source" page has every name that the manual explains, and explains none. */
function codeFactor({ length, codeLength }: TextMeasures): number {
  return length < MIN_LISTING_LENGTH ? 1 : ramp(codeLength / length, TUNING.quality.codeShare);
}

/** In prose the commonest word is under a tenth of all words. */
function stuffingFactor({ sampledWords, commonestCount }: TextMeasures): number {
  return sampledWords < MIN_WORDS ? 1 : ramp(commonestCount / sampledWords, TUNING.quality.commonestWordShare);
}

function titleFactor(title: string): number {
  const uses = new Map<string, number>();
  const repeats = Math.max(0, ...(title.toLowerCase().match(/\p{L}{4,}/gu) ?? []).map((word) => addTo(uses, word)));
  return ramp(repeats, TUNING.quality.titleRepeats);
}
