#!/usr/bin/env node
// The command's entry, which the build makes a CommonJS file. It runs the joined command as `require` would, but from
// cached bytecode.
import { readFileSync } from "node:fs";
import Module from "node:module";
import { join } from "node:path";
import { Script } from "node:vm";
import { CodeCache } from "./code-cache.ts";
import type { Launcher } from "./one-search.ts";

/** The build puts in a hash of the joined command. */
declare const COMMAND_HASH: string;

/** Each takes milliseconds to load, and a search uses none of them. */
const LAZY_BUILTINS = /^node:(?:child_process|crypto|fs\/promises|timers\/promises)$/;

function requireLazily(id: string): unknown {
  return LAZY_BUILTINS.test(id)
    ? new Proxy({}, { get: (_, name) => Reflect.get(process.getBuiltinModule(id) as object, name) })
    : require(id);
}

function openCache(file: string): CodeCache | undefined {
  try {
    return new CodeCache(file, COMMAND_HASH);
  } catch {
    // A container's user may have no home folder.
    return undefined;
  }
}

const filename = join(__dirname, "command.cjs");
const cache = openCache(filename);
const cachedData = cache?.read();
const source = `(function (exports, require, module, __filename, __dirname, launcher) {${readFileSync(filename, "latin1")}\n})`;
const script = new Script(source, { filename, cachedData });

const launcher: Launcher = {
  isCached: cachedData !== undefined && !script.cachedDataRejected,
  cacheAtExit: () => process.once("exit", (status) => status === 0 && cache?.write(() => script.createCachedData())),
  // A cached script cannot use `import()`, so the build has it call this.
  importModule: (id) => import(id),
};

// The command's other files require this one.
const command = Object.assign(new Module(filename), { filename, loaded: true });
require.cache[filename] = command;
script.runInThisContext()(command.exports, requireLazily, command, filename, __dirname, launcher);
