import { createHash } from "node:crypto";
import { sumOf } from "../base/collections.ts";
import { cosine, packVector, unpackVector } from "../index/vectors/format.ts";
import { type Encoder, ModelUnavailable } from "../models/types.ts";
import type { StoredSpace } from "../storage/vectors.ts";

const MAX_CHUNK_LENGTH = 500;
/** Of prose with some code, which leaves room for the headings. */
const CHARACTERS_PER_TOKEN = 3.5;
/** One model's vectors differ a little between machines, and with the precision of its weights. */
const SAME_MODEL_COSINE = 0.97;

/** None of these queries has to do with any of these passages. */
const UNRELATED = {
  query: [
    "tuning a violin",
    "Who painted the chapel ceiling?",
    "knitting socks with two needles",
    "Why do glaciers move?",
  ],
  passage: [
    "Otters: An otter sleeps on its back, and wraps itself in kelp so that it does not drift out to sea.",
    "Sourdough > Proofing: Leave the dough overnight in a cool room. It is ready when a dent springs back slowly.",
    "Chess > Castling: The king moves two squares towards a rook, which then takes the square that the king has crossed.",
    "Lighthouses: Each has its own pattern of flashes, by which a ship can tell at night where it is.",
  ],
};

/** The space of the encoder's vectors. It keeps the id of `known` if they can be compared with those. */
export async function spaceOf(
  encoder: Encoder,
  url: string | undefined,
  known: StoredSpace | null,
  { signal, probesServer }: { signal: AbortSignal; probesServer: boolean },
): Promise<StoredSpace> {
  const { name: model, identity, maxTokens, languages } = encoder.traits;
  // A server may have put another model under the same name.
  if (known?.identity === identity && known.url === url && !(url && probesServer)) return { ...known, model };
  const queries = await encoder.embed(UNRELATED.query, "query", signal);
  const [first] = queries;
  const probeOf = ({ probe, dimensions }: StoredSpace): Int8Array =>
    unpackVector(Buffer.from(probe, "base64"), new Int8Array(dimensions));
  const isAlike = known?.identity === identity && known.dimensions === first.length;
  if (isAlike && cosine(first, probeOf(known)) >= SAME_MODEL_COSINE) return { ...known, url };
  const passages = await encoder.embed(UNRELATED.passage, "passage", signal);
  const baseline =
    sumOf(queries, (query) => sumOf(passages, (passage) => cosine(query, passage))) / queries.length / passages.length;
  const probe = Buffer.from(packVector(first)).toString("base64");
  return {
    id: createHash("sha256")
      .update(identity + probe)
      .digest("hex")
      .slice(0, 10),
    dimensions: first.length,
    chunkLength: Math.min(MAX_CHUNK_LENGTH, Math.round(maxTokens * CHARACTERS_PER_TOKEN)),
    // A model that gives all texts one direction would otherwise make every similarity infinite.
    baseline: Math.min(0.95, Math.max(0, baseline)),
    languages,
    model,
    url,
    identity,
    probe,
  };
}

/** Throws unless these vectors can be of this space. */
export function checkDimensions({ model, dimensions }: StoredSpace, vectors: readonly Float32Array[]): void {
  const other = vectors.find(({ length }) => length !== dimensions);
  if (other)
    throw new ModelUnavailable(
      `the model ${model} now gives ${other.length} dimensions in place of ${dimensions}, so it is another one; run "itsy reindex"`,
    );
}
