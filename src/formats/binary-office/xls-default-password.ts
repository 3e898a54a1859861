// Excel encrypts a workbook whose structure is protected with a fixed password, and opens it without asking
// ([MS-XLS] 2.2.10, and [MS-OFFCRYPTO] 2.3.5 and 2.3.6). Only a workbook with a password of its own is locked.
import { createHash } from "node:crypto";
import { encrypted } from "../office/zip.ts";

const PASSWORD = Buffer.from("VelvetSweatshop", "utf16le");
const RC4 = 1;
/** The stream gets a new key after so many bytes. */
const BLOCK_BYTES = 1024;
const SALT_BYTES = 16;
const SHEET_RECORD = 0x85;
/** The start of a substream, the password's own record, and those about locks and revisions. */
const PLAIN_RECORDS = [0x809, 0x2f, 0x194, 0x195, 0xe1, 0x196, 0x138];

interface Cipher {
  hash: "md5" | "sha1";
  keyOf(block: number): Buffer;
  /** Sixteen random bytes and then their hash, encrypted. */
  verifier: Buffer;
}

/** The stream in plain text. `data` is that of its record about the password. */
export function withDefaultPassword(stream: Buffer, data: Buffer): Buffer {
  if (data.length < 6 || data.readUInt16LE(0) !== RC4) throw encrypted();
  const { hash, keyOf, verifier } = data.readUInt16LE(2) === 1 ? officeCipher(data.subarray(6)) : cryptoApiCipher(data);
  const check = rc4(keyOf(0), verifier);
  if (!digest(hash, check.subarray(0, SALT_BYTES)).equals(check.subarray(SALT_BYTES))) throw encrypted();
  const plain = Buffer.alloc(stream.length);
  for (let at = 0; at < stream.length; at += BLOCK_BYTES)
    rc4(keyOf(at / BLOCK_BYTES), stream.subarray(at, at + BLOCK_BYTES)).copy(plain, at);
  // Records' headers were never encrypted, nor is the offset with which a sheet's record starts.
  for (let at = 0; at + 4 <= stream.length; at += 4 + stream.readUInt16LE(at + 2)) {
    const type = stream.readUInt16LE(at);
    const kept = PLAIN_RECORDS.includes(type) ? stream.readUInt16LE(at + 2) : type === SHEET_RECORD ? 4 : 0;
    stream.copy(plain, at, at, at + 4 + kept);
  }
  return plain;
}

function officeCipher(header: Buffer): Cipher {
  const salted = Buffer.concat([digest("md5", PASSWORD).subarray(0, 5), header.subarray(0, SALT_BYTES)]);
  const base = digest("md5", ...Array(16).fill(salted)).subarray(0, 5);
  return { hash: "md5", keyOf: (block) => digest("md5", base, uint32(block)), verifier: header.subarray(16, 48) };
}

/** After a header of stated length come the salt, the random bytes and the hash, the first and last with a length. */
function cryptoApiCipher(settings: Buffer): Cipher {
  const keyBytes = (settings.readUInt32LE(30) || 40) / 8;
  const rest = settings.subarray(14 + settings.readUInt32LE(10));
  const base = digest("sha1", rest.subarray(4, 4 + SALT_BYTES), PASSWORD);
  // A key of 40 bits is padded to 128.
  const padding = Buffer.alloc(keyBytes === 5 ? 11 : 0);
  return {
    hash: "sha1",
    keyOf: (block) => Buffer.concat([digest("sha1", base, uint32(block)).subarray(0, keyBytes), padding]),
    verifier: Buffer.concat([rest.subarray(20, 36), rest.subarray(40, 60)]),
  };
}

function digest(hash: string, ...parts: Buffer[]): Buffer {
  return createHash(hash).update(Buffer.concat(parts)).digest();
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32LE(value);
  return bytes;
}

/** Node's OpenSSL no longer has RC4. */
function rc4(key: Buffer, input: Buffer): Buffer {
  const state = Uint8Array.from({ length: 256 }, (_, i) => i);
  const swap = (a: number, b: number): void => {
    [state[a], state[b]] = [state[b], state[a]];
  };
  for (let i = 0, j = 0; i < 256; i++) {
    j = (j + state[i] + key[i % key.length]) & 0xff;
    swap(i, j);
  }
  const output = Buffer.alloc(input.length);
  for (let at = 0, j = 0; at < input.length; at++) {
    const i = (at + 1) & 0xff;
    j = (j + state[i]) & 0xff;
    swap(i, j);
    output[at] = input[at] ^ state[(state[i] + state[j]) & 0xff];
  }
  return output;
}
