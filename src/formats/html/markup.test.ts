import { expect, test } from "vitest";
import { textOf } from "../../document/document.ts";
import { unpackBlocks } from "../../document/packed-document.ts";
import { readHtml } from "./page.ts";

const URL = "https://example.com/";
const read = (markup, encoding) => readHtml({ markup, isXhtml: false, encoding }, URL);
const textIn = async (html) => textOf(unpackBlocks((await read(html)).document.blocks));
const linksIn = async (html, encoding) => (await read(html, encoding)).links.links.urls;

test.each([
  ["Pygments", '<pre><span class="linenos"> 9</span>boil\n<span class="linenos">10</span>steep</pre>'],
  [
    "a table of Pygments",
    '<table><tr><td class="linenos"><div class="linenodiv"><pre><span class="normal">1</span>\n<span class="normal">2</span></pre></div><td class="code"><pre>boil\nsteep</pre></table>',
  ],
  [
    "Chroma",
    '<pre><code><span class="line"><span class="ln">1</span><span class="cl">boil\n</span></span><span class="line"><span class="ln">2</span><span class="cl">steep</span></span></code></pre>',
  ],
  [
    "inline styles",
    '<pre><span style="display:flex"><span style="user-select:none">1</span><span>boil\n</span></span><span style="display:flex"><span style="user-select:none">2</span>steep</span></pre>',
  ],
  [
    "Rouge",
    '<table><tr><td class="rouge-gutter gl"><pre class="lineno">1\n2\n</pre><td class="rouge-code"><pre>boil\nsteep</pre></table>',
  ],
  [
    "rustdoc",
    '<pre><code><a href="#1" id="1" data-nosnippet>1</a>boil\n<a href="#2" id="2" data-nosnippet>2</a>steep</code></pre>',
  ],
  ["lines without breaks", '<pre><span class="line">boil</span><span class="line">steep</span></pre>'],
])("code is read without the line numbers of %s", async (_, html) => {
  expect(await textIn(html)).toBe("boil\nsteep");
});

test.each([
  ['<pre class="line-numbers"><code><span class="token number">80</span> * 2</code></pre>', "80 * 2"],
  ['<pre><span class="x">7</span>boil</pre>', "7 boil"],
  [
    'Sencha<span class="badge bg-info">new</span>, Oolong<span style="display:block">old</span>',
    "Sencha new, Oolong old",
  ],
  ['<div class="flex gap-2"><span>green</span><span>black</span></div>', "green black"],
  ['<span role="tab">npm</span><span role="tab">yarn</span><button>Copy</button>it', "npm yarn Copy it"],
  ['Take bus <span class="line-number">42</span> to L<sup>a</sup>TeX', "Take bus 42 to LaTeX"],
  ["<select><option>Assam<option>Ceylon</select>", "Assam Ceylon"],
  ['<span style="float:left;padding-right:4px">T</span>ea<b>pot</b><wbr>s', "Teapots"],
  ["<ruby><rb>緑<rp>(<rt>りょく<rp>)<rb>茶<rt>ちゃ</ruby>", "緑茶"],
  ['<i class="material-icons">local_cafe</i>Tea <mat-icon>done</mat-icon>time', "Tea time"],
  ['<h2>Tea<a class="anchor" href="/p#tea">Permalink</a></h2>Use <a href="#plus">+</a>', "Tea\n\nUse +"],
  [
    '<svg><title>Icon</title><text>Kettle</text><text><tspan x="0">Tea</tspan><tspan x="0">pot</tspan></text></svg>',
    "Kettle Tea pot",
  ],
  ["<svg><switch><foreignObject>Kettle</foreignObject><text>Kett...</text></switch></svg>", "Kettle"],
  [
    '<tea-cup><template shadowrootmode="closed"><b>Rim</b><slot></slot></template>foot</tea-cup><template>mould</template>',
    "Rim foot",
  ],
  ["<p>Tea</p><noscript>Open daily</noscript><noscript>Turn on JavaScript</noscript>", "Tea\n\nOpen daily"],
  ['<p>Tea</p><iframe srcdoc="<title>Demo</title><p>Milk"></iframe>', "Tea\n\nMilk"],
  [
    'Assam<sup>2</sup>, the EU<sup><a href="#n">3</a></sup>, UK<a href="#n"><sup>4</sup></a>, Ceylon¹',
    "Assam 2, the EU 3, UK 4, Ceylon ¹",
  ],
  ["<sup>1</sup>Leaves, in 2019<sup>5</sup>", "1 Leaves, in 2019 5"],
  ["x<sup>2</sup> km² H<sub>2</sub>O 21<sup>st</sup> <sup>14</sup>C 2<sup>31</sup>", "x2 km² H2O 21st 14C 2^31"],
  ["<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "1 2"],
])("%s reads as %j", async (html, expected) => {
  expect(await textIn(html)).toBe(expected);
});

const MATH = "<math><semantics><mi>t</mi><mo>=</mo><mn>80</mn><annotation>t=80</annotation></semantics></math>";

test.each([
  ["KaTeX", `<span class="katex-mathml">${MATH}</span><span class="katex-html" aria-hidden="true">t=80</span>`],
  ["KaTeX without MathML", '<span class="katex-html" aria-hidden="true">t=80</span>'],
  ["MathJax 2", `<nobr aria-hidden="true">t=80</nobr><span>${MATH}</span><script type="math/tex">t=80</script>`],
  [
    "MathJax 3",
    `<mjx-container><mjx-math aria-hidden="true">t=80</mjx-math><mjx-assistive-mml>${MATH}</mjx-assistive-mml></mjx-container>`,
  ],
  ["MediaWiki", `<span style="display: none;">${MATH}</span><img aria-hidden="true" alt="t=80">`],
])("a formula of %s is read once", async (_, formula) => {
  expect(await textIn(`<p>Brew at ${formula} degrees.`)).toBe("Brew at t=80 degrees.");
});

test("frames, image maps and embedded documents are links, and embedded pictures are not", async () => {
  const html = `<iframe srcdoc="<a href=a>a</a>"></iframe><area href="b"><object data="c.pdf"></object><embed src="d.pdf">
    <object data="logo.svg"></object><noframes><a href="e">e</a></noframes>`;
  expect(await linksIn(html)).toEqual(["a", "b", "c.pdf", "d.pdf", "e"].map((path) => URL + path));
});

test.each([
  ["windows-1251", "чай", "%F7%E0%E9"],
  ["Shift_JIS", "お茶表", "%82%A8%92%83%95\\"],
  ["EUC-KR", "차", "%C2%F7"],
  ["GBK", "茶", "%B2%E8"],
  ["windows-1252", "é茶", "%E9%26%2333590%3B"],
  ["UTF-16LE", "é", "%C3%A9"],
])("a link's query on a page in %s is sent in that encoding", async (encoding, query, sent) => {
  expect(await linksIn(`<a href="é?q=${query}#é">`, encoding)).toEqual([`${URL}%C3%A9?q=${sent}`]);
});
