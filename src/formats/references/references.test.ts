import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { rewriteCss } from "./css.ts";
import { rewriteHtml } from "./rewrite.ts";

function urlsIn(css) {
  const urls = [];
  rewriteCss(css, (href) => {
    urls.push(href);
    return null;
  });
  return urls;
}

describe("CSS", () => {
  test.each([
    ["a{b:URL( a.png ),url('b (1).png'),url(\"c.png\")}", ["a.png", "b (1).png", "c.png"]],
    ["@import 'a.css' print; @IMPORT url(b.css);@import\"c.css\";", ["a.css", "b.css", "c.css"]],
    ['a{b:-webkit-image-set("a.png" type("image/png") 1x, url(b.png) 2x);content:"c.png"}', ["a.png", "b.png"]],
    [String.raw`a{b:url(a\ \(1\).png) url(\63 af\e9.png)}`, ["a (1).png", "café.png"]],
    ["/* url(a.png) */ a{content:'url(b.png)'; c: my-url(c.png) url()} @namespace url(http://d/);", []],
    ["a{content:'open\n;b:url(a.png)} /* url(b.png)", ["a.png"]],
  ])("%s", (css, urls) => expect(urlsIn(css)).toEqual(urls));

  test("any address that is written is read back", () => {
    fc.assert(
      fc.property(
        fc.string({ unit: "binary", minLength: 1 }),
        fc.string({ unit: fc.constantFrom(..."\"'\\()\n<a1 ") }),
        (a, b) => {
          const css = rewriteCss("@import 'x'; a { b: url(y) }", () => a + b);
          expect([urlsIn(css), css.includes("<")]).toEqual([[a + b, a + b], false]);
        },
      ),
    );
  });

  test("any text stays as it is when no address is replaced", () => {
    const piece = fc.constantFrom(
      "url(",
      ")",
      "(",
      '"',
      "'",
      "\\",
      "/*",
      "*/",
      "@import ",
      "image-set(",
      "\n",
      "a",
      "2f",
    );
    fc.assert(fc.property(fc.string({ unit: piece }), (css) => rewriteCss(css, () => null) === css));
  });
});

describe("markup", () => {
  const rewrite = (html, isInert = false) =>
    rewriteHtml(html, "https://e.com/d/p", (url, use) => `${use}:${url.slice(13)}`, isInert);

  test.each([
    ["<P CLASS=x>a &amp; b</P  ><A HREF='q?a=1&amp;b'>", '<P CLASS=x>a &amp; b</P  ><A href="link:/d/q?a=1&amp;b">'],
    [
      '<img srcset="/w_1,c/a.png 1x,b.png, c.png 3x"/>',
      '<img srcset="asset:/w_1,c/a.png 1x,asset:/d/b.png, asset:/d/c.png 3x"/>',
    ],
    ['<base href="/x/" target=_top><img src=a>', '<base target="_top"><img src="asset:/x/a">'],
    ["<link rel=stylesheet href=a integrity=sha crossorigin>", '<link rel="stylesheet" href="asset:/d/a">'],
    [
      "<style>a>b{c:url(a)}</STYLE><i style='c:url(b)'>",
      '<style>a>b{c:url("asset:/d/a")}</STYLE><i style="c:url(&quot;asset:/d/b&quot;)">',
    ],
    ["<meta http-equiv=Refresh content=\"5;URL='n'\">", '<meta http-equiv="Refresh" content="5; url=link:/d/n">'],
    ["<meta http-equiv=Content-Security-Policy content=x>", '<meta content="x">'],
  ])("%s", (html, expected) => expect(rewrite(html)).toBe(expected));

  test("what is no address on the web is left alone", () => {
    const html = `<a href="#top"><a href="mailto:a@e.com"><img src="data:,x"><img src=""><!-- <img src=a> -->
      <script>"<img src=a>"</script><textarea><a href=a></textarea><svg><use href="#i"/></svg>`;
    expect(rewrite(html)).toBe(html);
  });

  test("an inert page's scripts do not run", () => {
    expect(rewrite("<script>draw()</script>", true)).toBe('<script type="text/plain">draw()</script>');
  });
});
