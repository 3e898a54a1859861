// The parts of an Office file find each other through relationships (ECMA-376, part 2).
import { posix } from "node:path";
import type { Block } from "../../document/document.ts";
import type { Reading } from "../reading.ts";
import { withProperties } from "./properties.ts";
import { elementsIn, resolvePart, type XmlAttributes } from "./xml.ts";
import { damaged, type Zip } from "./zip.ts";

export class Relationships {
  readonly #byId = new Map<string, { type: string; part: string }>();

  /** Those of the package itself, if `part` is "". */
  static async of(zip: Zip, part: string): Promise<Relationships> {
    const relationships = new Relationships();
    const list = posix.join(posix.dirname(part), "_rels", `${posix.basename(part)}.rels`);
    for (const { Id, Type = "", Target = "", TargetMode } of await elementsIn(zip, list, "Relationship")) {
      const target = resolvePart(part, Target);
      if (TargetMode !== "External" && zip.has(target))
        relationships.#byId.set(Id, { type: posix.basename(Type), part: target });
    }
    return relationships;
  }

  /** `type` is the last segment of the type's URI, which the strict and transitional formats share. */
  ofType(type: string): string[] {
    return [...this.#byId.values()].filter((target) => target.type === type).map(({ part }) => part);
  }

  /** The part that an element names with `r:id`. It may have an `id` of its own as well. */
  namedBy(attributes: XmlAttributes): string | undefined {
    const key = Object.keys(attributes).find((name) => name.endsWith(":id"));
    return this.#byId.get(attributes[key ?? ""])?.part;
  }
}

export interface OfficePackage {
  main: string;
  /** The main part's. */
  relationships: Relationships;
  describe(blocks: Block[], shownTitle?: string): Promise<Reading>;
}

export async function openPackage(zip: Zip, usualMain: string): Promise<OfficePackage> {
  const root = await Relationships.of(zip, "");
  const [main = usualMain] = root.ofType("officeDocument");
  const [properties = "docProps/core.xml"] = root.ofType("core-properties");
  if (!zip.has(main)) throw damaged(`its part ${main} is missing`);
  return {
    main,
    relationships: await Relationships.of(zip, main),
    describe: (blocks, shownTitle) => withProperties(zip, properties, blocks, shownTitle),
  };
}
