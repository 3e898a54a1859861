import { formsOf } from "../../analysis/tokens.ts";
import type { Node } from "./syntax.ts";

/** Some words of the query, and the other ways in which the owner says them. */
export interface SynonymMatch {
  length: number;
  alternatives: string[];
}

/** Finds an owner's synonyms among the plain words of a query. */
export class Synonyms {
  readonly #groups = new Map<string, string[]>();
  #longest = 0;

  constructor(groups: readonly (readonly string[])[]) {
    for (const group of groups) {
      for (const member of group) {
        const forms = formsOf(member);
        const key = forms.join(" ");
        this.#groups.set(key, [...(this.#groups.get(key) ?? []), ...group.filter((other) => other !== member)]);
        this.#longest = Math.max(this.#longest, forms.length);
      }
    }
  }

  has(form: string): boolean {
    return [...this.#groups.keys()].some((key) => key.split(" ").includes(form));
  }

  /** The longest run of nodes from `start` on that has synonyms. */
  matchAt(nodes: readonly Node[], start: number): SynonymMatch | undefined {
    let match: SynonymMatch | undefined;
    const forms: string[] = [];
    for (const [i, node] of nodes.slice(start, start + this.#longest).entries()) {
      if (node.kind !== "text") break;
      forms.push(...formsOf(node.text));
      const alternatives = this.#groups.get(forms.join(" "));
      if (alternatives) match = { length: i + 1, alternatives };
    }
    return match;
  }
}
