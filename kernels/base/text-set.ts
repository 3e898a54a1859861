import { List } from "./list";
import { compareTexts, Text, TextWriter } from "./text";

/** A few distinct texts in rising order. It is used again and again, and then allocates nothing. */
@unmanaged
export class SortedTextSet {
  size: i32 = 0;
  private readonly items: List<TextWriter> = new List<TextWriter>();

  @inline @operator("[]") get(index: i32): Text {
    return this.items[index].view();
  }

  add(text: Text): void {
    const items = this.items;
    let place = 0;
    while (place < this.size && compareTexts(this[place], text) < 0) place++;
    if (place < this.size && this[place].equals(text)) return;
    if (this.size === items.length) items.push(new TextWriter(32));
    const spare = items[this.size];
    for (let i = this.size++; i > place; i--) items[i] = items[i - 1];
    items[place] = spare;
    spare.length = 0;
    spare.write(text);
  }
}
