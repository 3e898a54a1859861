// Open Packaging Conventions (ECMA-376, part 2): the parts of an Office file refer to each other by relationships.
import { posix } from "node:path";
import type { Block } from "../../document/document.ts";
import type { ReaderResult } from "../readers.ts";
import { withProperties } from "./properties.ts";
import { elementsIn, resolvePart, type XmlAttributes } from "./xml.ts";
import { damaged, type ZipArchive } from "./zip.ts";

export class PartRelationships {
  readonly #byId = new Map<string, { type: string; part: string }>();

  /** Reads the relationships of `part`, or those of the package if `part` is "". */
  static async of(zip: ZipArchive, part: string): Promise<PartRelationships> {
    const relationships = new PartRelationships();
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

  /** The part that an element's `r:id` refers to. The prefix varies, and an unprefixed `id` is something else. */
  targetOf(attributes: XmlAttributes): string | undefined {
    const key = Object.keys(attributes).find((name) => name.endsWith(":id"));
    return this.#byId.get(attributes[key ?? ""])?.part;
  }
}

interface OfficePackage {
  main: string;
  /** The relationships of the main part. */
  relationships: PartRelationships;
  withMetadata(blocks: Block[], shownTitle?: string): Promise<ReaderResult>;
}

export async function openPackage(zip: ZipArchive, usualMain: string): Promise<OfficePackage> {
  const root = await PartRelationships.of(zip, "");
  const [main = usualMain] = root.ofType("officeDocument");
  const [properties = "docProps/core.xml"] = root.ofType("core-properties");
  if (!zip.has(main)) throw damaged(`its part ${main} is missing`);
  return {
    main,
    relationships: await PartRelationships.of(zip, main),
    withMetadata: (blocks, shownTitle) => withProperties(zip, properties, blocks, shownTitle),
  };
}
