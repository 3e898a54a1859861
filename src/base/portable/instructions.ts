// The WebAssembly instructions that a kernel calls as functions, once scripts/translate-kernel.js has made JavaScript of
// it: SIMD, and the loads and stores that need not be aligned. An instruction's immediates come before its operands.

/** 128 bits, as four 32-bit integers. */
type Vector = readonly number[];
type Lanes = Uint8Array | Uint16Array | Int32Array | Float32Array | Float64Array;
type Instruction = (...operands: never[]) => unknown;

// Two vectors lie side by side here while an instruction works on their lanes. Its result replaces the first.
const SCRATCH = new ArrayBuffer(32);
const INTS = new Int32Array(SCRATCH);
const BYTES = new Uint8Array(SCRATCH);
const LANES_BY_SHAPE: Record<string, Lanes> = {
  i8x16: BYTES,
  i16x8: new Uint16Array(SCRATCH),
  i32x4: INTS,
  f32x4: new Float32Array(SCRATCH),
  f64x2: new Float64Array(SCRATCH),
  v128: INTS,
};

const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  pmax: Math.max,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
};
/** Narrow lanes are compared as unsigned, and those of 32 bits as signed. */
const COMPARISONS: Record<string, (a: number, b: number) => boolean> = {
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
};

function put(vector: Vector, at: number): void {
  for (let i = 0; i < 4; i++) INTS[at + i] = vector[i];
}

function result(): Vector {
  return [INTS[0], INTS[1], INTS[2], INTS[3]];
}

function withLane(lane: number, vector: Vector, value: number): Vector {
  put(vector, 0);
  INTS[lane] = value;
  return result();
}

/** The bytes of `first` and `second` that have these indexes. Any other index gives 0. */
function pickBytes(indexes: ArrayLike<number>, first: Vector, second: Vector): Vector {
  put(first, 0);
  put(second, 4);
  const picked = [0, 0, 0, 0];
  for (let i = 0; i < 16; i++) picked[i >> 2] |= BYTES[indexes[i]] << (8 * (i & 3));
  return picked;
}

/** An instruction that does the same to each lane, such as `i16x8.eq`. */
function laneWise(name: string): Instruction {
  const [, shape, operation, sign] = /^(\w+)\.([a-z]+)(?:_([su]))?$/.exec(name) ?? [];
  const lanes = LANES_BY_SHAPE[shape];
  const [count, width] = [lanes.length / 2, lanes.BYTES_PER_ELEMENT];
  if (operation === "splat") return (value: number) => lanes.fill(value) && result();
  if (operation === "bitmask")
    return (vector: Vector) => {
      put(vector, 0);
      let mask = 0;
      for (let i = 0; i < count; i++) mask |= (BYTES[(i + 1) * width - 1] >> 7) << i;
      return mask;
    };
  const [compute, compare] = [name === "i32x4.mul" ? Math.imul : ARITHMETIC[operation], COMPARISONS[operation]];
  if ((!compute && !compare) || sign === (lanes === INTS ? "u" : "s")) throw new Error(`${name} is not emulated`);
  return (a: Vector, b: Vector) => {
    put(a, 0);
    put(b, 4);
    for (let i = 0; i < count; i++) {
      if (compute) lanes[i] = compute(lanes[i], lanes[count + i]);
      else BYTES.fill(compare(lanes[i], lanes[count + i]) ? 0xff : 0, i * width, (i + 1) * width);
    }
    return result();
  };
}

/** By name, the instructions for a kernel whose memory is `memory.view`. */
export function instructionsFor(memory: { readonly view: DataView }): Record<string, Instruction> {
  const load = (offset: number, at: number): number => memory.view.getInt32(offset + at, true);
  const store = (offset: number, at: number, value: number): void => memory.view.setInt32(offset + at, value, true);
  const named: Record<string, Instruction> = {
    "i32.load": load,
    "i32.store": store,
    "i32.load16_u": (offset: number, at: number) => memory.view.getUint16(offset + at, true),
    "i32.store16": (offset: number, at: number, value: number) => memory.view.setInt16(offset + at, value, true),
    "f32.load": (offset: number, at: number) => memory.view.getFloat32(offset + at, true),
    "f32.store": (offset: number, at: number, value: number) => memory.view.setFloat32(offset + at, value, true),
    "f64.load": (offset: number, at: number) => memory.view.getFloat64(offset + at, true),
    "f64.store": (offset: number, at: number, value: number) => memory.view.setFloat64(offset + at, value, true),
    "v128.load": (offset: number, at: number) => [0, 4, 8, 12].map((lane) => load(offset + lane, at)),
    "v128.store": (offset: number, at: number, vector: Vector) => {
      for (let i = 0; i < 4; i++) store(offset + 4 * i, at, vector[i]);
    },
    "v128.load32_zero": (offset: number, at: number) => [load(offset, at), 0, 0, 0],
    "v128.load32_lane": (offset: number, lane: number, at: number, vector: Vector) =>
      withLane(lane, vector, load(offset, at)),
    "v128.const": (...lanes: number[]) => lanes,
    "v128.any_true": (vector: Vector) => Number(vector.some(Boolean)),
    "i32x4.replace_lane": withLane,
    "i32x4.shr_u": (vector: Vector, bits: number) => vector.map((lane) => (lane >>> bits) | 0),
    "f32x4.convert_i32x4_s": (vector: Vector) => {
      LANES_BY_SHAPE.f32x4.set(vector);
      return result();
    },
    "i8x16.shuffle": (...operands: [...indexes: number[], Vector, Vector]) =>
      pickBytes(operands as number[], operands[16] as Vector, operands[17] as Vector),
    "i8x16.swizzle": (vector: Vector, indexes: Vector) => {
      put(indexes, 0);
      return pickBytes(BYTES.slice(0, 16), vector, [0, 0, 0, 0]);
    },
  };
  return new Proxy(named, { get: (_, name: string) => named[name] ?? laneWise(name) });
}
