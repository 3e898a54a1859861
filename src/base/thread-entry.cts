// The first module of each thread in a `ThreadPool`. Piscina loads it with `require`. If it were an ES module, ending a
// thread during that call would abort the whole process on Node 20.
import piscina = require("piscina");

type Tasks = Record<string, (input: unknown) => unknown>;

export = import(piscina.workerData).then(
  (tasks: Tasks) =>
    ({ name, input }: { name: string; input: unknown }) =>
      tasks[name](input),
);
