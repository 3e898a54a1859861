import { expect, test } from "vitest";
import { docx, openDocument, read, relationships, zip } from "../../../test/support/documents.ts";

const line = (text) => `<a:p><a:r><a:t>${text}</a:t></a:r></a:p>`;
const point = (tag, value) => `<c:${tag}><c:f>Sheet1!A1</c:f><c:pt><c:v>${value}</c:v></c:pt></c:${tag}>`;
const series = (name) => `<c:ser>${point("tx", name)}${point("cat", "Spring")}${point("val", 17)}</c:ser>`;
const CHART = `<c:chart><c:title>${line("Harvest")}</c:title>${series("Assam")}${series("Ceylon")}</c:chart>`;
const LABELS = ["Harvest", "Assam", "Spring", "Ceylon"];
const textsOf = async (name, file) => (await read(name, file)).texts;

test("a slide has its pictures' descriptions, its charts' labels and its comments", async () => {
  const file = zip({
    "ppt/presentation.xml": '<p:sldId r:id="rId0"/>',
    "ppt/_rels/presentation.xml.rels": relationships(["slide", "1.xml"]),
    "ppt/1.xml": '<p:pic><p:cNvPr name="Picture 1" descr="A kettle"/></p:pic>',
    "ppt/_rels/1.xml.rels": relationships(["chart", "chart.xml"], ["comments", "comments.xml"]),
    "ppt/chart.xml": CHART,
    "ppt/comments.xml": "<p:cm><p:text>Too hot?</p:text></p:cm>",
  });
  expect(await textsOf("a.pptx", file)).toEqual(["Slide 1", "A kettle", ...LABELS, "Too hot?"]);
});

test("a sheet has its text boxes, charts and comments", async () => {
  const file = zip({
    "xl/workbook.xml": '<sheet name="Stock" r:id="rId0"/>',
    "xl/_rels/workbook.xml.rels": relationships(["worksheet", "1.xml"]),
    "xl/1.xml": "<worksheet/>",
    "xl/_rels/1.xml.rels": relationships(["drawing", "drawing.xml"], ["comments", "comments.xml"]),
    "xl/drawing.xml": line("Draft"),
    "xl/_rels/drawing.xml.rels": relationships(["chart", "chart.xml"]),
    "xl/chart.xml": CHART,
    "xl/comments.xml": "<comment><text><r><t>Re</t></r><r><t>order</t></r></text></comment>",
  });
  expect(await textsOf("a.xlsx", file)).toEqual(["Stock", "Draft", ...LABELS, "Reorder"]);
});

test("a Word file has its charts, SmartArt and descriptions, and its marks stand apart", async () => {
  const run = (text) => `<w:r><w:t>${text}</w:t></w:r>`;
  const raised = (text) => `<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>${text}</w:t></w:r>`;
  const body = `<w:p><wp:docPr descr="A kettle"/>${run("Assam")}${raised(1)}${raised(2)}${run(", 5 m")}${raised(2)}</w:p>`;
  const file = docx(body, { chart: CHART, diagramData: `<dgm:pt><dgm:t>${line("Wither")}</dgm:t></dgm:pt>` });
  expect(await textsOf("a.docx", file)).toEqual(["A kettle", "Assam 12, 5 m2", ...LABELS, "Wither"]);
});

test("an OpenDocument text has its charts, descriptions and footers, and its marks stand apart", async () => {
  const body = `<text:p>Assam<text:span text:style-name="Up">1</text:span><draw:frame><draw:object xlink:href="./Object 1"/><svg:desc>A chart</svg:desc></draw:frame></text:p>`;
  const file = openDocument("text", body, {
    "styles.xml": `<style:style style:name="Up"><style:text-properties style:text-position="super 58%"/></style:style>
      <style:footer><text:p>Tea Board<text:page-number>1</text:page-number></text:p></style:footer>`,
    "Object 1/content.xml": "<chart:title><text:p>Harvest</text:p></chart:title><text:p>17</text:p>",
  });
  expect(await textsOf("a.odt", file)).toEqual(["Assam 1", "A chart", "Harvest", "Tea Board"]);
});
