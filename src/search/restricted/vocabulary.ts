import { addTo, entryOf, sumOf } from "../../base/collections.ts";
import type { Term } from "../../index/terms/dictionary.ts";
import { keywordTerm } from "../../index/terms/format.ts";
import { commonestFirst, SegmentVocabulary } from "../vocabulary.ts";
import type { RestrictedSnapshot } from "./snapshot.ts";

/** The words of a visitor's pages, with their counts among those. Spelling and suggestions then know no others. */
export class RestrictedVocabulary extends SegmentVocabulary {
  declare readonly snapshot: RestrictedSnapshot;
  readonly #frequencies = new Map<string, number>();
  readonly #completions = new Map<string, [string, number][]>();

  override anchorEntries(term: string): (Term | undefined)[] {
    return this.snapshot.anchorEntries(term);
  }

  override docFrequency(term: string): number {
    return entryOf(this.#frequencies, term, () => {
      const entries = this.entries(term);
      return sumOf(this.snapshot.views, (view) => {
        const entry = entries[view.ordinal];
        return entry ? view.docFrequencyOf(entry, term) : 0;
      });
    });
  }

  override formsOf(stem: string): string[] {
    return this.docFrequency(stem) > 0 ? super.formsOf(stem).filter((form) => this.docFrequency(form) > 0) : [];
  }

  override completionsOf(prefix: string): [word: string, docFrequency: number][] {
    return entryOf(this.#completions, prefix, () => {
      const frequencies = new Map<string, number>();
      for (const view of this.snapshot.views) {
        if (view.visibleCount === 0) continue;
        for (const entry of view.segment.content.dictionary.startingWith(prefix)) {
          const count = view.docFrequencyOf(entry);
          if (count > 0) addTo(frequencies, entry.term, count);
        }
      }
      return [...frequencies].sort(commonestFirst);
    });
  }

  override commonestCompletionOf(prefix: string): [word: string, docFrequency: number] | undefined {
    return this.completionsOf(prefix)[0];
  }

  override compoundsWith(part: string): string[] {
    return super.compoundsWith(part).filter((word) => this.docFrequency(keywordTerm("compound", word)) > 0);
  }

  override isOnAnyPage(form: string): boolean {
    return this.docFrequency(form) > 0 || this.anchorEntries(form).some(Boolean);
  }
}
