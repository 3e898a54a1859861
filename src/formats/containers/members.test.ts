import { spawnSync } from "node:child_process";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { container, mailbox, message, tar } from "../../../test/support/containers.ts";
import { zip } from "../../../test/support/documents.ts";
import { UnreadableDocumentError } from "../../document/document.ts";
import { MIB } from "../limits.ts";
import { mboxEntries } from "./mbox.ts";
import { membersOfBytes } from "./members.ts";

/** Each member's text, or else why it has none. The container's own fault is under "". */
async function unpack(name, body) {
  const members = {};
  const causeOf = (error) => (error instanceof UnreadableDocumentError ? `! ${error.message}` : Promise.reject(error));
  try {
    for await (const { names, content, opened } of membersOfBytes(name, Buffer.from(body), { maxMessageBytes: MIB }))
      members[names.join(" > ")] = opened
        ? await (opened.problem ? causeOf(opened.problem) : opened.format)
        : await content.whole(MIB).then(String, causeOf);
  } catch (error) {
    members[""] = await causeOf(error);
  }
  return members;
}

const PAPERS = {
  "papers/letters/Café menu.txt": "The café by the harbour sells gooseberry tarts.\n",
  "papers/Отчёт.txt": "Годовой отчёт о продаже самоваров.\n",
  "papers/議事録.txt": "来週の会議は京都で開きます。\n",
};

describe("archives", () => {
  test.each(["papers.zip", "papers.tar", "papers.tar.gz"])("%s gives its files, and no links", async (name) => {
    expect(await unpack(name.toUpperCase(), container(name))).toEqual(PAPERS);
  });

  test.each([
    ["papers.tar.bz2", "bzip2"],
    ["papers.tar.xz", "xz"],
  ])("%s is read by its program, if that is installed", async (name, program) => {
    const missing = { "": expect.stringContaining(`needs the program ${program}`) };
    expect(await unpack(name, container(name))).toEqual(spawnSync(program, ["--help"]).error ? missing : PAPERS);
  });

  test("the first bytes count for more than the extension, and a lone packed file has its own name", async () => {
    expect(await unpack("a.tgz", container("papers.tar"))).toEqual(PAPERS);
    expect(await unpack("a.gz", container("papers.tar.gz"))).toEqual(PAPERS);
    expect(await unpack("a.zip", Buffer.concat([container("papers.zip"), Buffer.from("<html>\n")]))).toEqual(PAPERS);
    expect(await unpack("report.txt.gz", container("report.txt.gz"))).toEqual({
      "report.txt": PAPERS["papers/Отчёт.txt"],
    });
    expect(await unpack("program.jar", container("papers.zip"))).toEqual({});
  });

  test.each(["cp437.zip", "cp866.zip", "cp932.zip"])("the names in %s read right", async (name) => {
    const members = await unpack(name, container(name));
    expect(Object.keys(members)).toHaveLength(2);
    expect(Object.keys(members)).toEqual(Object.values(members).map((text) => text.trim()));
  });

  test("no name leads out of the archive, and none comes twice", async () => {
    const files = ["../../a.txt", "/a.txt", "b/./c\n.txt"].map((name) => [name, name]);
    expect(Object.keys(await unpack("a.tar", await tar(files)))).toEqual(["a.txt", "a (2).txt", "b/c_.txt"]);
  });

  test("a fault costs only the members that it touches", async () => {
    expect(await unpack("locked.zip", container("locked.zip"))).toEqual({
      "Café menu.txt": "! it is encrypted, and needs a password",
    });
    const altered = zip({ "a.txt": "apple", "b.zip": "PK\x03\x04 and no more", "c.txt": "cherry" }, { level: 0 });
    altered.write("b", altered.indexOf("apple"));
    expect(await unpack("a.zip", altered)).toEqual({
      "a.txt": "! it is damaged: its checksum is wrong",
      "b.zip": "! it is damaged: its zip archive is cut short",
      "c.txt": "cherry",
    });
    const cut = (await tar({ "a.txt": "apple", "b.txt": "b".repeat(2000) })).subarray(0, 2000);
    const damage = "! it is damaged: its tar archive is cut short or altered";
    expect(await unpack("a.tar", cut)).toMatchObject({ "a.txt": "apple", "": damage });
  });

  test("archives within archives are opened, up to a depth", async () => {
    const inner = gzipSync(await tar({ "in/a.txt": "apple" }));
    expect(await unpack("a.zip", zip({ "b.tgz": inner }))).toEqual({ "b.tgz > in/a.txt": "apple", "b.tgz": "gzip" });
    let nested = zip({ "a.txt": "apple" });
    for (let i = 0; i < 8; i++) nested = zip({ "z.zip": nested });
    expect(Object.values(await unpack("a.zip", nested))).toEqual([
      "! it lies within 5 other archives",
      ...Array(4).fill("zip"),
    ]);
  });

  test("all levels count against one limit", async () => {
    const many = (count, extension, content) =>
      zip(Object.fromEntries(Array.from({ length: count }, (_, i) => [`${i}.${extension}`, content])));
    const files = await unpack("a.zip", many(1, "zip", many(40, "zip", many(400, "txt", ""))));
    expect(files[""]).toMatch(/^! it holds more than 1\d,\d{3} files$/);
    const zeros = gzipSync(await tar({ zeros: Buffer.alloc(20 * MIB) }));
    expect((await unpack("a.zip", many(30, "tgz", zeros)))[""]).toMatch(/^! it unpacks to more than 25\d MiB$/);
  });
});

describe("mailboxes", () => {
  const texts = async (name, body) => Object.values(await unpack(name, body));

  test("one is known by its start, whatever its name and line ends", async () => {
    const messages = await texts("Inbox", container("inbox.mbox"));
    expect(messages.map((text) => /^Message-ID: <(\d)/m.exec(text)[1])).toEqual(["3", "4", "5"]);
    expect(messages[0]).toMatch(/^From: Ann.*\n\nFrom now on we use less sugar.\n$/s);
    expect(await texts("2014-March.txt.gz", gzipSync(container("inbox.mbox")))).toEqual(messages);
    const windows = `\ufeff${mailbox(message("fig"), message("plum")).replaceAll("\n", "\r\n")}`;
    expect(await texts("Sent.2009", windows)).toEqual(["fig", "plum"].map((w) => message(w).replaceAll("\n", "\r\n")));
    expect(await unpack("letter.txt", "From the desk of Ann\nNote: tea at four.\n")).toEqual({});
    expect((await unpack("a.mbox", "Hello"))[""]).toContain("it is no mailbox");
  });

  test("a body's unescaped line starts no message, and a deleted message is left out", async () => {
    const kept = message("fig", { text: "So.\n\nFrom here we walk.\nNote: bring boots." });
    const deleted = message("plum", { headers: "X-Mozilla-Status: 0009\n" });
    expect(await texts("Inbox", mailbox(kept, deleted))).toEqual([kept]);
  });

  test("a message keeps its name when it is marked as read, or others go", async () => {
    const [, name] = Object.keys(await unpack("Inbox", mailbox(message("fig"), message("plum"))));
    expect(Object.keys(await unpack("Inbox", mailbox(message("plum", { headers: "Status: RO\n" }))))).toEqual([name]);
  });

  test("where the chunks end makes no difference", async () => {
    const lines = fc.array(fc.constantFrom("", "From here", "x".repeat(700), "From", "To: b"), { maxLength: 8 });
    const bodies = fc.array(lines, { minLength: 1, maxLength: 6 });
    const check = async (written, size) => {
      const messages = written.map((text, i) => message(`m${i}`, { text: text.join("\n.\n") }));
      const bytes = Buffer.from(mailbox(...messages));
      const chunks = Array.from({ length: bytes.length / size + 1 }, (_, i) =>
        bytes.subarray(i * size, (i + 1) * size),
      );
      const read = [];
      for await (const { content, offset } of mboxEntries(chunks, MIB)) {
        expect(bytes.toString("latin1", offset, offset + 7)).toBe("From - ");
        read.push(String(await content.whole(MIB)));
      }
      expect(read).toEqual(messages);
    };
    await fc.assert(fc.asyncProperty(bodies, fc.integer({ min: 1, max: 3000 }), check));
  });
});

test("a damaged container gives members or a cause, and nothing else", async () => {
  const names = ["papers.zip", "papers.tar", "papers.tar.gz", "cp932.zip", "report.txt.gz", "inbox.mbox"];
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 6 });
  const check = async (name, changes, cut, isNested) => {
    const bytes = container(name);
    for (const [at, value] of changes) bytes[at % bytes.length] = value;
    const body = bytes.subarray(0, cut === null ? undefined : cut % bytes.length);
    const members = await (isNested ? unpack("a.tar", await tar({ [name]: body, z: "end" })) : unpack(name, body));
    if (isNested) expect(members.z).toBe("end");
    for (const path of Object.keys(members)) expect(path).not.toMatch(/(?:^|\/)\.\.\/|\p{Cc}/u);
  };
  const property = fc.asyncProperty(
    fc.constantFrom(...names),
    edits,
    fc.option(fc.nat(), { freq: 2 }),
    fc.boolean(),
    check,
  );
  await fc.assert(property, { numRuns: Number(process.env.FC_RUNS ?? 300) });
});
