import { IS_NAME, KIND_BITS, LENGTH_SHIFT, LONG_GAP } from "../../src/index/outline-format";
import { MinHashBuilder } from "../analysis/sketch";
import { ByteWriter } from "../base/bytes";
import { Span } from "../base/memory";

const WORDS_BETWEEN_CHECKPOINTS = 128;

/** Writes one document's outline after another. src/index/outline-format.ts has the format. */
@unmanaged
export class OutlineWriter {
  readonly sketch: MinHashBuilder = new MinHashBuilder();
  /** The position from which on the next checkpoint is wanted. */
  checkpointDue: i32 = 0;
  private readonly labels: ByteWriter = new ByteWriter();
  private readonly checkpoints: ByteWriter = new ByteWriter();
  private readonly record: ByteWriter = new ByteWriter();
  private labelPosition: i32 = 0;
  private labelBlock: i32 = 0;
  private checkpointPosition: i32 = 0;
  private checkpointBlock: i32 = 0;

  start(): void {
    this.sketch.clear();
    this.labels.length = this.checkpoints.length = this.record.length = this.checkpointDue = 0;
    this.labelPosition = this.labelBlock = this.checkpointPosition = this.checkpointBlock = 0;
  }

  /** Positions and blocks must not fall from one label to the next. */
  addLabel(kind: i32, position: i32, length: i32, block: i32, nameHash: i32): void {
    const blocks = block - this.labelBlock;
    this.labels.varint(((position - this.labelPosition) << KIND_BITS) | kind);
    this.labels.varint((length << LENGTH_SHIFT) | (nameHash > 0 ? IS_NAME : 0) | min(blocks, LONG_GAP));
    if (blocks >= LONG_GAP) this.labels.varint(blocks - LONG_GAP);
    if (nameHash > 0) this.labels.varint(nameHash);
    this.labelPosition = position;
    this.labelBlock = block;
  }

  addCheckpoint(position: i32, block: i32, offset: i32): void {
    this.checkpoints.varint(position - this.checkpointPosition);
    this.checkpoints.varint(block - this.checkpointBlock);
    this.checkpoints.varint(offset);
    this.checkpointPosition = position;
    this.checkpointBlock = block;
    this.checkpointDue = position + WORDS_BETWEEN_CHECKPOINTS;
  }

  /** The whole record. `payload` is the host's own. */
  finish(payload: Span): Span {
    const record = this.record;
    this.sketch.writeTo(record);
    record.varint(payload.size);
    record.bytes(payload.start, payload.size);
    record.varint(this.labels.length);
    record.append(this.labels);
    record.append(this.checkpoints);
    return record.span();
  }
}
