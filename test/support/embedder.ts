// A server for OpenAI's embeddings. Its model knows a few subjects, each by two words.
import { json } from "node:stream/consumers";
import { startSite, typed } from "./site.ts";

const SUBJECTS = [/holiday|vacation/i, /receipt|refund/i, /wireguard|tunnel/i, /garage|automobile/i];
const DIMENSIONS = 64;

/** A text of no subject gets a direction by its length, which few others share. */
function vectorOf(text) {
  const vector = Array(DIMENSIONS).fill(0);
  for (const [i, subject] of SUBJECTS.entries()) vector[i] = Number(subject.test(text));
  if (!vector.includes(1)) vector[SUBJECTS.length + (text.length % (DIMENSIONS - SUBJECTS.length))] = 1;
  return vector;
}

/** `before` is awaited for each call, and may give a reply in place of the vectors. */
export async function startEmbedder() {
  const site = await startSite({
    async "/v1/embeddings"(request) {
      const { input, model } = await json(request);
      const refusal = await embedder.before(input);
      if (refusal) return refusal;
      embedder.texts.push(...input);
      const isOther = model === "other" || embedder.swapsModel;
      const data = input.map((text, index) => ({
        index,
        embedding: isOther ? vectorOf(text).reverse() : vectorOf(text),
      }));
      return typed("application/json", JSON.stringify({ data: data.reverse() }));
    },
  });
  const embedder = {
    ...site,
    texts: [],
    swapsModel: false,
    before: (_texts) => undefined,
    options: (embedModel = "toy") => ({ embedUrl: site.url("/v1"), embedModel, rerankModel: "none" }),
    flags: ["--embed", "--embed-url", site.url("/v1"), "--embed-model", "toy", "--rerank-model", "none"],
  };
  return embedder;
}
