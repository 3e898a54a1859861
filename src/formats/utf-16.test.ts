import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { decode } from "./decode.ts";
import { unmarkedUtf16 } from "./utf-16.ts";

const TEXTS = [
  "Tea",
  "Crème brûlée – “doucement” 😀\r\n",
  "Съешь ещё этих мягких булок",
  "東京で会議を開きます。",
  "これはテストです。",
  "東京で会議を開きます",
  "我们明天在北京开会，请准时到达。",
  "내일 서울에서 회의가 있습니다",
  "यह एक छोटा वाक्य है",
  "<p>Чай and 茶</p>",
];

test.each(TEXTS)("%s is read from UTF-16 with no byte order mark, and is not mistaken for it", (text) => {
  for (const encoding of ["utf16le", "utf16be"])
    for (const label of [undefined, "utf-8", "iso-8859-1"])
      expect(decode(iconv.encode(text, encoding), label)).toBe(text);
  for (const encoding of ["utf8", "cp1251", "cp932", "gbk", "euc-kr"])
    expect(unmarkedUtf16(iconv.encode(text, encoding))).toBeUndefined();
});

test.each([
  "tea\0",
  "a log\0 with a stray zero\n",
  "\x1b[31mred\x1b[0m\n",
  "1000,2000,3000\n\x1a",
  "a0b0c0d0",
  "\0\0\0\0\0\0",
  "\x01\0\x02\0\x03\0",
])("%j is not UTF-16", (text) => {
  expect(unmarkedUtf16(Buffer.from(text))).toBeUndefined();
});
