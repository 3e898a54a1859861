import { HEADING_LEVEL_SHIFT } from "../../src/formats/html/constants";
import { memoised, memoisedBy } from "../base/memo";
import { EMPTY, Text } from "../base/text";
import { Attr } from "./names";
import { impliedEndsOf, traitsOf } from "./rules";

/** As a text it is its value. src/formats/html/kernel.ts reads the first five fields where they lie. */
@unmanaged
export class Attribute extends Text {
  nameStart: usize = 0;
  nameEnd: usize = 0;
  next: Attribute | null = null;
  name: u64 = 0;
}

/** As a text it is its name, as written. src/formats/html/kernel.ts reads the first five fields where they lie. */
@unmanaged
export class Element extends Text {
  firstAttribute: Attribute | null = null;
  /** Its start tag's range in the source. */
  tagStart: i32 = 0;
  tagEnd: i32 = 0;
  traits: i32 = 0;
  name: u64 = 0;
  /** A Bloom filter of its attributes' names. Most that are asked for are not there. */
  private names: u64 = 0;
  private lastAttribute: Attribute | null = null;
  /** Two bit sets of the rules for implied end tags: those that its start tag sets off, and those that close it. */
  private impliedEnds: i32 = 0;
  parent: Element | null = null;
  /** What it has begun, for its children to see and its end tag to undo. */
  effects: i32 = 0;
  /** Whether the site's owner has marked it as the main content, or to be left out. */
  isContent: bool = false;
  isIgnored: bool = false;

  setName(name: u64): void {
    this.name = name;
    this.traits = memoisedBy(name, traitsOf, this);
    this.impliedEnds = memoisedBy(name, impliedEndsOf, this);
  }

  /** From 1 to 6 for a heading, else 0. */
  @inline get level(): i32 {
    return this.traits >> HEADING_LEVEL_SHIFT;
  }

  @inline impliesEndOf(open: Element): bool {
    return (this.impliedEnds & (open.impliedEnds >>> 16)) !== 0;
  }

  add(attribute: Attribute): void {
    if (attribute.name === Attr.XLINK_HREF) attribute.name = Attr.HREF;
    else if (attribute.name === Attr.DATA_ITSY_CONTENT) this.isContent = true;
    else if (attribute.name === Attr.DATA_ITSY_IGNORE) this.isIgnored = true;
    const last = this.lastAttribute;
    if (last) last.next = attribute;
    else this.firstAttribute = attribute;
    this.lastAttribute = attribute;
    this.names |= u64(1) << attribute.name;
  }

  /** If an attribute is repeated, the first value wins. */
  @inline attribute(name: u64): Text | null {
    return (this.names >> name) & 1 ? this.search(name) : null;
  }

  /** It is empty if the attribute is missing. */
  @inline value(name: u64): Text {
    const value = this.attribute(name);
    return value ? value : EMPTY;
  }

  /** What a rule of the host says of an attribute's value, or 0 if that is empty. */
  @inline judge(name: u64, rule: (value: Text) => i32): i32 {
    const value = this.value(name);
    return value.isEmpty ? 0 : memoised(rule, value);
  }

  private search(name: u64): Text | null {
    let attribute = this.firstAttribute;
    while (attribute && attribute.name !== name) attribute = attribute.next;
    return attribute;
  }
}
