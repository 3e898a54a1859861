import { zlibSync } from "fflate";

const literal = (text) => `(${text.replace(/[\\()]/g, "\\$&")})`;

/** Draws lines down a page. A line is its text, or `{ text, size, x, y }`; an empty one leaves a gap. */
export function drawn(lines) {
  let top = 720;
  const commands = lines.map((line) => {
    const { text, size = 10, x = 72, y = top - size * 1.2 } = typeof line === "string" ? { text: line } : line;
    top = y;
    return `BT /F1 ${size} Tf ${x} ${y} Td ${literal(text)} Tj ET`;
  });
  return commands.join("\n");
}

export function stream(content, entries = "") {
  const bytes = typeof content === "string" ? zlibSync(Buffer.from(content, "latin1")) : content;
  const filter = entries.includes("/Filter") ? "" : "/Filter /FlateDecode";
  return `<< /Length ${bytes.length} ${filter} ${entries} >>\nstream\n${Buffer.from(bytes).toString("latin1")}\nendstream`;
}

/**
 * A page is a list of lines, or a stream. `outline` has `[title, page]` pairs. `extra` objects are numbered from 1, and
 * `resources` may name them.
 */
export function pdf(
  pages,
  { info = {}, outline = [], catalog = "", trailer = "", extra = [], resources = "", onPage = "" } = {},
) {
  const objects = [...extra];
  const add = (object) => `${objects.push(object)} 0 R`;
  const font = add("<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>");
  const treeIndex = objects.length;
  const tree = add("");
  const kids = pages.map((page) => {
    const contents = add(Array.isArray(page) ? stream(drawn(page)) : page);
    return add(
      `<< /Type /Page /Parent ${tree} /MediaBox [0 0 612 792] /Contents ${contents} /Resources << /Font << /F1 ${font} >> ${resources} >> ${onPage} >>`,
    );
  });
  objects[treeIndex] = `<< /Type /Pages /Kids [${kids.join(" ")}] /Count ${kids.length} >>`;
  const first = outline.reduceRight(
    (next, [title, page]) =>
      add(`<< /Title ${literal(title)} /Dest [${kids[page - 1]} /Fit] ${next && `/Next ${next}`} >>`),
    "",
  );
  const root = add(`<< /Type /Catalog /Pages ${tree} ${first && `/Outlines << /First ${first} >>`} ${catalog} >>`);
  const properties = add(
    `<< ${Object.entries(info)
      .map(([name, value]) => `/${name} ${literal(value)}`)
      .join(" ")} >>`,
  );

  let file = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [i, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${i + 1} 0 obj\n${object}\nendobj\n`;
  }
  const end = `trailer\n<< /Size ${objects.length + 1} /Root ${root} /Info ${properties} ${trailer} >>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(file + table + end, "latin1");
}

/** Each form draws the next ten times, so that a few kilobytes ask for 10^30 drawings. */
export function endlessPdf() {
  const form = (content, next) =>
    stream(
      content,
      `/Subtype /Form /BBox [0 0 9 9] /Resources << /XObject << /X ${next} 0 R >> /Font << /F1 32 0 R >> >>`,
    );
  const extra = Array.from({ length: 30 }, (_, i) => form("/X Do ".repeat(10), i + 2));
  extra.push(form(drawn([{ text: "x", y: 5 }]), 1));
  return pdf([stream("/X Do")], { extra, resources: "/XObject << /X 1 0 R >>" });
}

/** One page, whose content is a thousand times the same 32 MiB of spaces. */
export function swellingPdf() {
  return pdf([`[${"1 0 R ".repeat(1000)}]`], { extra: [stream(" ".repeat(2 ** 25))] });
}
