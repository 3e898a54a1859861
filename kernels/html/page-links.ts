// A page often links to one place many times. Its links are merged here, so that each `href` is resolved once.
import {
  ACTION,
  FLAGS_OF_ALL_LINKS,
  IN_BOILERPLATE,
  MAX_LINK_TEXT_LENGTH,
  MAX_TEXTS_PER_TARGET,
  NOFOLLOW,
} from "../../src/document/link-flags";
import { NEW_LINE, SHARP, SPACE, TAB } from "../base/ascii";
import { List } from "../base/list";
import { memoised } from "../base/memo";
import { Span } from "../base/memory";
import { EMPTY, Text, TextWriter } from "../base/text";
import { TextMap } from "../base/text-map";
import { isWordUnit } from "../base/unicode";
import { BoxSet, PageLayout, RawLink } from "./layout";
import { LinkResolver } from "./link-resolver";
import { Attr } from "./names";
import { isActionText, isNofollow, isUnsafeMethod, mayStartActionText } from "./rules";

/** `urls` and `texts` have a line for each target, the latter as src/document/links.ts stores it. */
declare function onLinks(urls: Text, texts: Text, flags: Span): void;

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

  constructor(readonly url: Text) {}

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

/** A page's links, with one entry for each URL but its own. */
@unmanaged
export class PageLinks {
  private readonly resolver: LinkResolver = new LinkResolver();
  private readonly byHref: TextMap<Target | null> = new TextMap<Target | null>(256);
  private readonly byUrl: TextMap<Target> = new TextMap<Target>(256);
  readonly targets: List<Target> = new List<Target>(256);

  constructor(private readonly pageUrl: Text) {}

  /** Null if `href` leads to no other page. */
  targetOf(href: Text): Target | null {
    const entry = this.byHref.entryOf(withoutFragment(href));
    if (this.byHref.isNew) entry.value = this.targetAt(this.resolver.resolve(entry));
    return entry.value;
  }

  private targetAt(url: Text): Target | null {
    if (url.isEmpty || url.equals(this.pageUrl)) return null;
    const entry = this.byUrl.entryOf(url);
    if (this.byUrl.isNew) {
      entry.value = new Target(entry);
      this.targets.push(entry.value);
    }
    return entry.value;
  }
}

export function collectLinks(layout: PageLayout, content: BoxSet, pageUrl: Text): PageLinks {
  const links = new PageLinks(pageUrl);
  for (let i = 0; i < layout.links.length; i++) {
    const link = layout.links[i];
    const target = links.targetOf(link.href);
    if (target) target.add(link.text.shortened(MAX_LINK_TEXT_LENGTH), flagsOf(link, content));
  }
  return links;
}

export function addTextlessLink(links: PageLinks, href: Text, flags: i32): void {
  const target = links.targetOf(href);
  if (target) target.add(EMPTY, flags);
}

export function reportLinks(links: PageLinks): void {
  const targets = links.targets;
  const urls = new TextWriter(4096);
  const texts = new TextWriter(4096);
  const flags = new List<u8>(targets.length);
  for (let i = 0; i < targets.length; i++) {
    urls.write(targets[i].url);
    urls.push(u16(NEW_LINE));
    targets[i].writeTexts(texts);
    texts.push(u16(NEW_LINE));
    flags.push(u8(targets[i].flags));
  }
  onLinks(urls.view(), texts.view(), flags.span());
}

/** A space before `#` belongs to the URL, but would be trimmed if the fragment were cut off first. */
function withoutFragment(href: Text): Text {
  const hash = href.find(SHARP);
  return hash === href.length || (hash > 0 && href[hash - 1] <= SPACE) ? href : href.slice(0, hash);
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
