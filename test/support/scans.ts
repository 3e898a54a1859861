import { readFileSync } from "node:fs";

export const scan = (name) => readFileSync(new URL(`../fixtures/scans/${name}`, import.meta.url));
export const scans = (...names) => Object.fromEntries(names.map((name) => [name, scan(name)]));
export const pageFor = async (engine, query) => (await engine.search(query)).hits[0]?.section?.title;
