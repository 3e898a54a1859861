import { readdirSync, readFileSync, writeFileSync } from "node:fs";

/** Writes the licences of the packages whose code the build has joined into `folder`. */
export function writeLicences(folder, packages) {
  const texts = packages.map((name) => {
    const file = readdirSync(`node_modules/${name}`).find((other) => /^licen[cs]e/i.test(other));
    return `${name}\n\n${readFileSync(`node_modules/${name}/${file}`, "utf8")}`;
  });
  writeFileSync(`${folder}/LICENSES.txt`, texts.join("\n\n"));
}
