import { LONG_LENGTH, RESTART_INTERVAL } from "../../src/index/table/format";
import { ByteReader } from "../base/bytes";
import { List } from "../base/list";
import { Span } from "../base/memory";
import { compareTexts, EMPTY, Text, TextWriter } from "../base/text";

declare function loadBlob(input: i32, number: i32): Span;

/** The blobs of one of a merge's inputs. The host copies each in when it is first needed. */
@unmanaged
export class InputBlobs {
  private readonly loaded: List<Span | null> = new List<Span | null>();

  constructor(private readonly input: i32) {}

  get(number: i32): Span {
    this.loaded.extendTo(number + 1);
    if (!this.loaded[number]) this.loaded[number] = loadBlob(this.input, number);
    return changetype<Span>(this.loaded[number]);
  }
}

@unmanaged
class Leaf {
  constructor(
    readonly firstKey: Text,
    readonly blob: i32,
    readonly rowCount: i32,
  ) {}
}

/** Reads what a `SortedTableWriter` wrote. It is on no row until it is moved. */
@unmanaged
export class SortedTableCursor {
  /** Where this row's value lies. */
  valueStart: usize = 0;
  valueEnd: usize = 0;
  private readonly units: TextWriter = new TextWriter();
  private readonly leaves: List<Leaf> = new List<Leaf>();
  private readonly reader: ByteReader = new ByteReader(0);
  private leaf: i32 = -1;
  private rowsLeft: i32 = 0;

  constructor(
    private readonly blobs: InputBlobs,
    rootBlob: i32,
  ) {
    const root = blobs.get(rootBlob);
    for (const reader = new ByteReader(root.start); reader.at < root.end; ) {
      reader.string(this.units, EMPTY);
      this.leaves.push(new Leaf(this.key.copy(), reader.varint(), reader.varint()));
    }
  }

  /** It is valid until the cursor moves. */
  @inline get key(): Text {
    return this.units.view();
  }

  next(): bool {
    if (this.rowsLeft > 0) this.readRow(this.valueEnd);
    else if (this.leaf + 1 < this.leaves.length) this.restartAt(this.leaf + 1, 0);
    else return false;
    return true;
  }

  /** Moves to `key`, if the table has it. */
  find(key: Text): bool {
    let leaf = -1;
    for (let end = this.leaves.length; leaf + 1 < end; ) {
      const middle = (leaf + end) >> 1;
      if (compareTexts(this.leaves[middle].firstKey, key) <= 0) leaf = middle;
      else end = middle;
    }
    if (leaf < 0) return false;
    let restart = 0;
    for (let end = restartCountOf(this.leaves[leaf]); restart + 1 < end; ) {
      const middle = (restart + end) >> 1;
      this.restartAt(leaf, middle);
      if (compareTexts(this.key, key) <= 0) restart = middle;
      else end = middle;
    }
    this.restartAt(leaf, restart);
    while (this.rowsLeft > 0 && compareTexts(this.key, key) < 0) this.next();
    return this.key.equals(key);
  }

  private restartAt(index: i32, restart: i32): void {
    const leaf = this.leaves[index];
    const bytes = this.blobs.get(leaf.blob);
    this.leaf = index;
    this.rowsLeft = leaf.rowCount - restart * RESTART_INTERVAL;
    this.readRow(bytes.start + load<u32>(bytes.end - 4 * (1 + restartCountOf(leaf) - restart)));
  }

  private readRow(start: usize): void {
    const reader = this.reader;
    reader.at = start;
    const lengths = reader.byte();
    this.units.length = this.readLength(lengths >> 4);
    for (let left = this.readLength(lengths & 15); left > 0; left--) this.units.push(u16(reader.varint()));
    const size = reader.varint();
    this.valueStart = reader.at;
    this.valueEnd = reader.at + size;
    this.rowsLeft--;
  }

  @inline private readLength(half: i32): i32 {
    return half < LONG_LENGTH ? half : half + this.reader.varint();
  }
}

function restartCountOf(leaf: Leaf): i32 {
  return (leaf.rowCount + RESTART_INTERVAL - 1) / RESTART_INTERVAL;
}

/** Walks the keys of several tables in order. */
@unmanaged
export class TableUnion {
  /** The indexes of the cursors that are on the present key. */
  readonly present: List<i32> = new List<i32>();
  /** Those of the others that have not run out, the greatest key first. With so few, a heap would compare more often. */
  private readonly waiting: List<i32> = new List<i32>();

  constructor(private readonly cursors: List<SortedTableCursor>) {
    for (let i = 0; i < cursors.length; i++) this.present.push(i);
  }

  get key(): Text {
    return this.cursors[this.present[0]].key;
  }

  next(): bool {
    const waiting = this.waiting;
    for (let i = 0; i < this.present.length; i++) if (this.cursors[this.present[i]].next()) this.wait(this.present[i]);
    this.present.length = 0;
    if (waiting.length === 0) return false;
    do this.present.push(waiting.pop());
    while (waiting.length > 0 && this.cursors[waiting.last].key.equals(this.key));
    return true;
  }

  private wait(index: i32): void {
    const waiting = this.waiting;
    const key = this.cursors[index].key;
    let at = waiting.length;
    waiting.push(index);
    for (; at > 0 && compareTexts(this.cursors[waiting[at - 1]].key, key) < 0; at--) waiting[at] = waiting[at - 1];
    waiting[at] = index;
  }
}
