import { Engines } from "../support/engines.js";

export default async function setup(project) {
  const engines = await Engines.start({ fsync: false });
  project.provide("engines", engines.folder);
  return () => engines.remove();
}
