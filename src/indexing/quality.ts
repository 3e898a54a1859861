import { hashWords } from "../analysis/shingles.ts";
import { addTo, sumOf } from "../base/collections.ts";
import type { Block, DocumentHead } from "../document/document.ts";
import { interstitialOf } from "../document/interstitials.ts";
import { TUNING } from "../search/tuning.ts";

const SAMPLE_LENGTH = 6000;
const SAMPLE_WORDS = 1000;
const MIN_WORDS = 30;
const MIN_LISTING_LENGTH = 500;

/** 1 up to `from`, falling in a straight line to `least` at `to`. */
function ramp(value: number, { from, to, least }: { from: number; to: number; least: number }): number {
  return 1 - (1 - least) * Math.min(1, Math.max(0, (value - from) / (to - from)));
}

/** From 0 to 1: how likely it is that a page is worth reading, whatever it is about. */
export function qualityOf(head: DocumentHead, blocks: readonly Block[]): number {
  if (head.type === "html" && interstitialOf({ ...head, blocks }) !== null) return TUNING.quality.interstitial;
  return (
    (head.type === "html" ? codeFactor(blocks) : 1) *
    listingFactor(blocks) *
    stuffingFactor(blocks) *
    titleFactor(head.title)
  );
}

/** A page that is all links points to answers, and is seldom one. */
export function listingFactor(blocks: readonly Block[]): number {
  const length = sumOf(blocks, ({ text }) => text.length);
  const linked = sumOf(blocks, (block) => (block.linked ? block.text.length : 0));
  return length === 0 ? 1 : ramp(linked / length, TUNING.quality.linkShare);
}

/** A manual's "view source" page has every name that the manual explains, and explains none. */
function codeFactor(blocks: readonly Block[]): number {
  const length = sumOf(blocks, ({ text }) => text.length);
  const code = sumOf(blocks, ({ kind, text }) => (kind === "code" ? text.length : 0));
  return length < MIN_LISTING_LENGTH ? 1 : ramp(code / length, TUNING.quality.codeShare);
}

/** In prose the commonest word is under a tenth of all words. Code and tables repeat themselves for good reasons. */
function stuffingFactor(blocks: readonly Block[]): number {
  const texts: string[] = [];
  for (let i = 0, length = 0; i < blocks.length && length < SAMPLE_LENGTH; i++) {
    const { kind, text, cell } = blocks[i];
    const isSheetRow = cell !== undefined && text.includes("\t");
    if (kind === "code" || isSheetRow || text.length < 20) continue;
    texts.push(text.slice(0, SAMPLE_LENGTH));
    length += text.length;
  }
  const words = hashWords(texts, SAMPLE_WORDS);
  return words.length < MIN_WORDS ? 1 : ramp(commonestCount(words) / words.length, TUNING.quality.commonestWordShare);
}

const counts = new Uint16Array(2 ** 16);

/** Two words share a counter too seldom to matter. */
function commonestCount(hashes: Uint32Array): number {
  let most = 0;
  for (let i = 0; i < hashes.length; i++) most = Math.max(most, ++counts[hashes[i] >>> 16]);
  for (let i = 0; i < hashes.length; i++) counts[hashes[i] >>> 16] = 0;
  return most;
}

function titleFactor(title: string): number {
  const uses = new Map<string, number>();
  const repeats = Math.max(0, ...(title.toLowerCase().match(/\p{L}{4,}/gu) ?? []).map((word) => addTo(uses, word)));
  return ramp(repeats, TUNING.quality.titleRepeats);
}
