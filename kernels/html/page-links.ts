// A page often links to one place many times. Its links are merged here, so that the host resolves each `href` once.
import {
  ACTION,
  FLAGS_OF_ALL_LINKS,
  IN_BOILERPLATE,
  MAX_LINK_TEXT_LENGTH,
  MAX_TEXTS_PER_TARGET,
  NOFOLLOW,
} from "../../src/document/link-flags";
import { NEW_LINE, RETURN, SHARP, SPACE, TAB } from "../base/ascii";
import { List } from "../base/list";
import { memoised } from "../base/memo";
import { Span } from "../base/memory";
import { Text, TextWriter } from "../base/text";
import { TextMap } from "../base/text-map";
import { isWordUnit } from "../base/unicode";
import { BoxSet, PageLayout, RawLink } from "./layout";
import { Attr } from "./names";
import { isActionText, isNofollow, isUnsafeMethod, mayStartActionText } from "./rules";

/** `hrefs` and `texts` have a line for each target, the latter as src/document/links.ts stores it. */
declare function onLinks(hrefs: Text, texts: Text, flags: Span): void;

const ACTION_INITIALS = 2;

@unmanaged
class LinkText {
  constructor(
    readonly text: Text,
    public inBoilerplate: bool,
  ) {}
}

@unmanaged
class Target {
  flags: i32 = FLAGS_OF_ALL_LINKS;
  readonly texts: List<LinkText> = new List<LinkText>(MAX_TEXTS_PER_TARGET);

  constructor(readonly href: Text) {}

  add(text: Text, flags: i32): void {
    this.flags = (this.flags & flags & FLAGS_OF_ALL_LINKS) | ((this.flags | flags) & ~FLAGS_OF_ALL_LINKS);
    if (text.isEmpty) return;
    const inBoilerplate = (flags & IN_BOILERPLATE) !== 0;
    let same = 0;
    while (same < this.texts.length && !this.texts[same].text.equals(text)) same++;
    if (same < this.texts.length) this.texts[same].inBoilerplate = this.texts[same].inBoilerplate && inBoilerplate;
    else if (same < MAX_TEXTS_PER_TARGET) this.texts.push(new LinkText(text, inBoilerplate));
  }

  writeTexts(out: TextWriter): void {
    for (let i = 0; i < this.texts.length; i++) {
      if (i > 0) out.push(u16(TAB));
      if (this.texts[i].inBoilerplate) out.push(u16(SPACE));
      out.write(this.texts[i].text);
    }
  }
}

export function reportLinks(layout: PageLayout, content: BoxSet): void {
  const byHref = new TextMap<Target>(256);
  const targets = new List<Target>(256);
  for (let i = 0; i < layout.links.length; i++) {
    const link = layout.links[i];
    const entry = byHref.entryOf(withoutFragment(link.href));
    if (byHref.isNew) {
      entry.value = new Target(entry);
      targets.push(entry.value);
    }
    entry.value.add(link.text.shortened(MAX_LINK_TEXT_LENGTH), flagsOf(link, content));
  }
  const hrefs = new TextWriter(4096);
  const texts = new TextWriter(4096);
  const flags = new List<u8>(targets.length);
  for (let i = 0; i < targets.length; i++) {
    writeWithoutBreaks(hrefs, targets[i].href);
    hrefs.push(u16(NEW_LINE));
    targets[i].writeTexts(texts);
    texts.push(u16(NEW_LINE));
    flags.push(u8(targets[i].flags));
  }
  onLinks(hrefs.view(), texts.view(), flags.span());
}

/** A space before `#` belongs to the URL, but would be trimmed if the fragment were cut off first. */
function withoutFragment(href: Text): Text {
  const hash = href.find(SHARP);
  return hash === href.length || (hash > 0 && href[hash - 1] <= SPACE) ? href : href.slice(0, hash);
}

/** A URL parser drops them too. */
function writeWithoutBreaks(out: TextWriter, href: Text): void {
  if (href.find(NEW_LINE) === href.length) out.write(href);
  else for (let i = 0; i < href.length; i++) if (href[i] !== NEW_LINE && href[i] !== RETURN) out.push(u16(href[i]));
}

/** Few texts start as one that does, and the first letters repeat far more often than whole texts. */
function namesAction(label: Text): bool {
  let start = 0;
  while (start < label.length && !isWordUnit(label[start])) start++;
  const initials = label.slice(start, min(label.length, start + ACTION_INITIALS));
  return memoised(mayStartActionText, initials) !== 0 && memoised(isActionText, label) !== 0;
}

function flagsOf(link: RawLink, content: BoxSet): i32 {
  const element = link.element;
  const method = element.attribute(Attr.DATA_METHOD) || element.attribute(Attr.DATA_TURBO_METHOD);
  const label = link.text.isEmpty ? element.value(Attr.TITLE) : link.text;
  const isAction = (method !== null && memoised(isUnsafeMethod, method) !== 0) || namesAction(label);
  const place = content.has(link.box) && !link.isIgnored ? 0 : IN_BOILERPLATE;
  return place | (element.judge(Attr.REL, isNofollow) ? NOFOLLOW : 0) | (isAction ? ACTION : 0);
}
