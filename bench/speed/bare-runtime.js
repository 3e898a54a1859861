// Runs a model on its share of some tokenised texts, and does nothing with the output.
//   node bare-runtime.js RUNTIME GRAPH TOKENS PART PARTS
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const [runtimePath, graph, path, part, parts] = process.argv.slice(2);
const { InferenceSession, Tensor } = createRequire(import.meta.url)(runtimePath);
const session = await InferenceSession.create(graph, { intraOpNumThreads: 1, interOpNumThreads: 1 });
const tensorOf = (values) => new Tensor("int64", BigInt64Array.from(values, BigInt), [1, values.length]);
const inputs = JSON.parse(readFileSync(path, "utf8"))
  .filter((_, i) => i % parts === Number(part))
  .map((ids) => ({
    input_ids: tensorOf(ids),
    token_type_ids: tensorOf(ids.map(() => 0)),
    position_ids: tensorOf(ids.map((_, i) => i)),
  }));
const started = performance.now();
for (const input of inputs) await session.run(input);
console.log(JSON.stringify({ seconds: (performance.now() - started) / 1000 }));
