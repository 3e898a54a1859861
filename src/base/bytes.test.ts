import fc from "fast-check";
import { expect, test } from "vitest";
import { ByteReader, ByteWriter, packUint32s, packVarints, unpackUint32s, unpackVarints } from "./bytes.ts";

const uint32s = fc.array(fc.oneof(fc.nat(300), fc.integer({ min: 0, max: 2 ** 32 - 1 })), { maxLength: 300 });
const anyUnits = fc.array(fc.nat(0xffff)).map((units) => String.fromCharCode(...units));

test("numbers round-trip as varints and as uint32s", () => {
  fc.assert(
    fc.property(uint32s, (values) => {
      expect(unpackVarints(packVarints(values))).toEqual(values);
      expect([...unpackUint32s(packUint32s(values))]).toEqual(values);
    }),
  );
});

test("a string round-trips against any base, lone surrogates included", () => {
  fc.assert(
    fc.property(anyUnits, anyUnits, anyUnits, (shared, a, b) => {
      const out = new ByteWriter(1);
      out.string(shared + a, shared + b);
      const reader = new ByteReader(out.view());
      expect([reader.string(shared + b), reader.done]).toEqual([shared + a, true]);
    }),
  );
});
