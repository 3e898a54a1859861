import { describe, expect, test } from "vitest";
import { failure, read } from "../../../test/support/documents.ts";
import { CYRILLIC, fixture, JAPANESE, WESTERN } from "../../../test/support/mail.ts";

const lines = (...texts) => Buffer.from(texts.join("\r\n"), "latin1");

describe("contacts", () => {
  test("each card is a section, without its photo", async () => {
    const { title, texts, blocks } = await read("all.vcf", fixture("contacts.vcf"));
    expect(title).toBe("all.vcf");
    expect(texts).toEqual(
      [WESTERN, CYRILLIC, JAPANESE].flatMap(([name, , note]) => [name, "1 Mill Lane, Leeds", note]),
    );
    expect(blocks.map(({ section }) => section)).toEqual([0, 0, 0, 3, 3, 3, 6, 6, 6]);
  });

  test("a byte order mark, UTF-16, the line ends and the case of names make no difference", async () => {
    const text = fixture("contacts.vcf").toString();
    const { texts } = await read("a.vcf", text);
    const lowerCase = text.replace(/^[A-Z]+(?::VCARD)?/gm, (name) => name.toLowerCase());
    for (const form of [`\ufeff${text}`, Buffer.from(`\ufeff${text}`, "utf16le"), text.replaceAll("\r", ""), lowerCase])
      expect((await read("a.vcf", form)).texts).toEqual(texts);
  });

  test("version 2.1 has quoted-printable text in any encoding", async () => {
    const card = lines(
      ...["BEGIN:VCARD", "VERSION:2.1", "N;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:=D0=9B=D0=B8;=D0=AF=D0=", "=BD;;;"],
      ...["TEL;CELL;PREF:+7 495 555 0143", "PHOTO;ENCODING=BASE64;JPEG:/9j/4AAQ", "SkZJRgABAQ", ""],
      ...["ORG;CHARSET=SHIFT_JIS:\x89\xef\x8bc", "NOTE;QUOTED-PRINTABLE:Caf=E9 by the=", " harbour", "END:VCARD"],
    );
    expect(await read("a.vcf", card)).toMatchObject({
      title: "Ян Ли",
      texts: ["Ян Ли", "会議", "+7 495 555 0143", "Café by the harbour"],
    });
  });

  test("version 4 has groups, URIs and folds inside a character, and may be cut short", async () => {
    const card = lines(
      ...["BEGIN:VCARD", "VERSION:4.0", "FN:Zo\xc3", " \xab", "PHOTO:data:image/png;base64,iVBORw0KGgo"],
      ...['item1.TEL;VALUE=uri;LABEL="at: home":tel:+1-555-0143', "BDAY:19850412", "NOTE:Figs\\, plums\\nand pears"],
    );
    expect((await read("a.vcf", card)).texts).toEqual(["Zoë", "+1-555-0143", "1985-04-12", "Figs, plums and pears"]);
  });

  test("a file of genetic variants is refused", async () => {
    expect(await read("a.vcf", "##fileformat=VCFv4.2")).toEqual(failure("unreadable", 'it has no line "BEGIN:VCARD"'));
  });
});

describe("calendars", () => {
  test("each event is a section with its dates, and the latest dates the page", async () => {
    const event = ([name, summary, text], period) => [summary, period, text, `${name} <sender@example.com>`];
    expect(await read("a.ics", fixture("calendar.ics"))).toMatchObject({
      date: Date.UTC(2015, 6, 1),
      texts: [
        ...event(WESTERN, "3 March 2014 (2014-03-03) 09:00 – 10:30"),
        ...event(CYRILLIC, "1 July 2015 (2015-07-01) – 3 July 2015 (2015-07-03)"),
        ...event(JAPANESE, "3 March 2009 (2009-03-03) 09:30 UTC"),
      ],
    });
  });

  test("a lone entry gives the title, and its description may be HTML", async () => {
    const task = ["BEGIN:VTODO", "SUMMARY:Prune", "DUE:20140231", "DESCRIPTION:<b>Pears</b> first", "END:VTODO"];
    expect(await read("a.ics", lines("BEGIN:VCALENDAR", ...task, "END:VCALENDAR"))).toMatchObject({
      title: "Prune",
      date: null,
      texts: ["Prune", "Pears first"],
    });
  });
});
