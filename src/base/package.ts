// The command is also built into a few joined files, so no module can find another file from its own place.
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

/** The path of a file of this package, from the package's root. */
export function packageFile(path: string): string {
  return require.resolve("#package").replace(/package\.json$/, () => path);
}

/** Returns a function that loads a dependency when it is first called. It is for one that most runs do not need. */
export function lazyDependency<Exports>(name: string): () => Exports {
  let exports: Exports | undefined;
  return () => (exports ??= require(name) as Exports);
}

export function packageVersion(): string {
  return require("#package").version;
}
