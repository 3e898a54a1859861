// ONNX Runtime is larger than all the rest of itsy, so it is installed only when a model is first run.

import { exec } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { cachePath } from "../base/cache-folder.ts";
import { codeOf, messageOf } from "../base/errors.ts";
import { packageFile } from "../base/package.ts";
import { makeOnce } from "./cache.ts";
import { type Loading, ModelUnavailable } from "./types.ts";

const PACKAGE = "node_modules/onnxruntime-node";
/** The lock file has each package's checksum. The install script would fetch libraries for graphics cards. */
const INSTALL = "npm ci --ignore-scripts --no-audit --no-fund";

/** The folder of the package onnxruntime-node. */
export async function runtimePath({ notify, signal }: Loading): Promise<string> {
  const own = packageFile("runtime");
  if (existsSync(join(own, PACKAGE))) return join(own, PACKAGE);
  const version = JSON.parse(readFileSync(join(own, "package.json"), "utf8")).dependencies["onnxruntime-node"];
  const install = async (folder: string): Promise<void> => {
    notify(`Installing ONNX Runtime ${version}, which runs the models (a download of 97 MB, once).`);
    cpSync(own, folder, { recursive: true });
    await promisify(exec)(`${INSTALL} --prefix .`, { cwd: folder, signal });
    removeOtherPlatforms(join(folder, PACKAGE, "bin", "napi-v6"));
  };
  try {
    return join(await makeOnce(cachePath("itsy", `onnxruntime-${version}-${process.platform}`), install), PACKAGE);
  } catch (error) {
    signal.throwIfAborted();
    const cause = /npm (?:error|ERR!) code (\S+)/.exec(messageOf(error))?.[1] ?? (codeOf(error) || "npm failed");
    throw new ModelUnavailable(`ONNX Runtime could not be installed (${cause}); run "${INSTALL} --prefix ${own}"`);
  }
}

function removeOtherPlatforms(binaries: string): void {
  for (const name of readdirSync(binaries))
    if (name !== process.platform) rmSync(join(binaries, name), { recursive: true });
}
