// The first module of each thread in a `ThreadPool`. Piscina loads it with `require`. If it were an ES module, ending a
// thread during that call would abort the whole process on Node 20.
import piscina = require("piscina");

type Tasks = Record<string, (input: unknown) => unknown>;

/** A result that has a `transferList` gives those buffers up, which saves copying them twice. */
function moved(result: unknown): unknown {
  const { transferList }: { transferList?: ArrayBuffer[] } = Object(result);
  if (!transferList) return result;
  const transferable = { [piscina.transferableSymbol]: transferList, [piscina.valueSymbol]: result };
  return piscina.move(transferable as Parameters<typeof piscina.move>[0]);
}

export = import(piscina.workerData).then(
  (tasks: Tasks) =>
    async ({ name, input }: { name: string; input: unknown }) =>
      moved(await tasks[name](input)),
);
