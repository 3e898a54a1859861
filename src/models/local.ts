import { allFinished } from "../base/async.ts";
import { findModel, type LocalModel } from "./model-files.ts";
import { runtimePath } from "./runtime.ts";
import { InferenceProcessPool, type Workload } from "./session-pool.ts";
import type { CrossEncoder, Encoder, Loading, ModelTraits } from "./types.ts";

/** A smaller piece of work lets the processes end together. */
const PAIRS_PER_JOB = 2;

export async function openLocalEncoder(name: string, workload: Workload, loading: Loading): Promise<Encoder> {
  const { model, pool } = await openPool(name, workload, loading);
  return {
    traits: traitsOf(model),
    concurrency: pool.size,
    embed: (texts, role) => pool.run({ texts: texts.map((text) => model.prefixes[role] + text) }),
    close: () => pool.close(),
  };
}

export async function openLocalCrossEncoder(name: string, loading: Loading): Promise<CrossEncoder> {
  const { model, pool } = await openPool(name, "answers", loading);
  return {
    traits: traitsOf(model),
    async score(question, passages) {
      const jobs: Promise<number[]>[] = [];
      for (let i = 0; i < passages.length; i += PAIRS_PER_JOB)
        jobs.push(pool.run({ question, texts: passages.slice(i, i + PAIRS_PER_JOB) }));
      return (await allFinished(jobs)).flat();
    },
    close: () => pool.close(),
  };
}

/** The model comes first, so that a wrong name costs no download of the runtime. */
async function openPool(
  name: string,
  workload: Workload,
  loading: Loading,
): Promise<{ model: LocalModel; pool: InferenceProcessPool }> {
  const model = await findModel(name, loading);
  return { model, pool: new InferenceProcessPool(await runtimePath(loading), model, workload) };
}

function traitsOf({ name, identity, maxTokens, languages }: LocalModel): ModelTraits {
  return { name, identity, maxTokens, languages };
}
