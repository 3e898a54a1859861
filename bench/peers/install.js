// The peers that Debian does not have. Each is installed into the cache on first use.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { CACHE } from "../manuals.js";

/** The path of Pagefind's own binary, so that no Node wrapper is timed with it. */
export function pagefind() {
  const prefix = join(CACHE, "pagefind");
  if (!existsSync(prefix)) execFileSync("npm", ["install", "--prefix", prefix, "pagefind@1.6"], { stdio: "ignore" });
  return join(prefix, `node_modules/@pagefind/${process.platform}-${process.arch}/bin/pagefind_extended`);
}

/** The command that runs LucenePeer.java, with the JDK and the jars of conda-forge's OpenSearch. */
export function lucene() {
  const prefix = join(CACHE, "opensearch");
  if (!existsSync(prefix))
    execFileSync("micromamba", ["create", "-y", "-p", prefix, "-c", "conda-forge", "opensearch=3.5"], {
      stdio: "ignore",
    });
  const lib = join(prefix, "libexec/opensearch/lib");
  const jars = readdirSync(lib).filter((name) => /^lucene-(?:core|analysis-common)/.test(name));
  const classPath = jars.map((name) => join(lib, name)).join(delimiter);
  const flags = ["--add-modules=jdk.incubator.vector", "--enable-native-access=ALL-UNNAMED", "-Xms1g", "-Xmx1g"];
  const source = fileURLToPath(new URL("LucenePeer.java", import.meta.url));
  return [join(prefix, "bin/java"), [...flags, "-cp", classPath, source]];
}

/** The path of sqlite-vec's extension. */
export function sqliteVec() {
  const prefix = join(CACHE, "sqlite-vec");
  if (!existsSync(prefix))
    execFileSync("npm", ["install", "--prefix", prefix, "sqlite-vec@0.1.9"], { stdio: "ignore" });
  return join(prefix, `node_modules/sqlite-vec-${process.platform}-${process.arch}/vec0`);
}
