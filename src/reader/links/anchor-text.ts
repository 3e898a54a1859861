// Without a page's markup, all that is known of a link is its anchor text and its target.

import { entryOf } from "../../base/collections.ts";
import type { LinkSpan } from "../../document/link-spans.ts";

/** A word, or one other character. In scripts without spaces, a link may start at any character. */
const TOKEN = /(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{M}\p{N}_])+|\S/gu;

interface TrieNode {
  next?: Map<string, TrieNode>;
  /** Null if the text leads to several targets, or has been placed. */
  url?: string | null;
}

/** Places each link where its text first stands. Stored anchor texts are short, so the time is linear. */
export class AnchorTextMatcher {
  readonly #root: TrieNode = {};

  /** `url` is null for a link that is not to be shown, whose text must then not be given to another. */
  add(text: string, url: string | null): void {
    let node = this.#root;
    for (const token of text.match(TOKEN) ?? []) {
      node.next ??= new Map();
      node = entryOf(node.next, token, () => ({}));
    }
    node.url = node.url === undefined || node.url === url ? url : null;
  }

  /** The longest text wins where several start. */
  place(text: string): LinkSpan[] {
    const tokens = [...text.matchAll(TOKEN)];
    const spans: LinkSpan[] = [];
    for (let first = 0; first < tokens.length; first++) {
      let longest: { node: TrieNode; url: string; last: number } | undefined;
      let node: TrieNode | undefined = this.#root;
      for (let last = first; node && last < tokens.length; last++) {
        node = node.next?.get(tokens[last][0]);
        if (node?.url) longest = { node, url: node.url, last };
      }
      if (!longest) continue;
      const { index, 0: token } = tokens[longest.last];
      spans.push({ start: tokens[first].index, end: index + token.length, url: longest.url });
      longest.node.url = null;
      first = longest.last;
    }
    return spans;
  }
}
