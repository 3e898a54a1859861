import { expect, test } from "vitest";
import { expectAccessible, expectText, newTab } from "../support/browser.ts";
import { commandIn, scratch } from "../support/itsy.ts";
import { says, startModel } from "../support/model.ts";
import { ADMIN, serveSite } from "../support/server.ts";
import { page } from "../support/site.ts";
import { QUESTION, TEAS } from "../support/teas.ts";

const pictures = ["a", "b"].map((name) => `<p><img src="/${name}.jpg" alt="urn ${name}"></p>`).join("");
const SITE = {
  ...TEAS,
  "/urns": page("Urns", pictures, '<meta property="article:published_time" content="2024-03-09">'),
};

/** The words in Latin letters that the page says itself, to the eye or to a screen reader. */
function latinWordsIn(tab) {
  return tab.evaluate(() => {
    const page = document.body.cloneNode(true);
    const quoted = ".hit h2, .path, .snippet, .sections, .source, .answer-text, .copy, bdi, code, s, .spelling a";
    for (const element of page.querySelectorAll(`${quoted}, .notes > a`)) element.remove();
    const labels = [...page.querySelectorAll("*")].flatMap(({ ariaLabel, placeholder }) => [ariaLabel, placeholder]);
    return [page.textContent, ...labels].join(" ").match(/[a-z]+/gi) ?? [];
  });
}

test("a reader of Arabic gets every state of the page in Arabic, from right to left", async () => {
  const model = await startModel(says("Two minutes [1][7]."));
  const { url, site, child } = await serveSite(SITE, model.flags, { env: { ITSY_ACCESS_TOKEN: "guest" } });
  const tab = await newTab({ locale: "ar-EG" });
  await tab.goto(url);
  for (const token of ["wrong", "guest"]) {
    expect(await latinWordsIn(tab)).toEqual([]);
    await tab.getByLabel("رمز الوصول").fill(token);
    await Promise.all([tab.waitForEvent("load"), tab.keyboard.press("Enter")]);
  }
  const queries = ["", "tea+saucers+-zebra", "saucres", "qqqqqq&past=week", "tea&page=9", "urns", "tea&source=404"];
  for (const path of [...queries.map((q) => `/?q=${q}`), "/none", "/?page=x", `/copy?url=${site.url("/green")}`]) {
    await tab.goto(url + path);
    expect(await latinWordsIn(tab), path).toEqual([]);
  }

  await tab.goto(`${url}/?${new URLSearchParams({ q: QUESTION })}`);
  await tab.locator(".ask-model").click();
  await expectText(tab, "#announcer", "كتبها tiny");
  expect(await latinWordsIn(tab)).toEqual(["tiny"]);
  await expectAccessible(tab);
  const [box, button] = [
    await tab.getByRole("searchbox").boundingBox(),
    await tab.locator("#search button").boundingBox(),
  ];
  expect(button.x).toBeLessThan(box.x);

  await tab.goto(`${url}/?q=urn&tab=images`);
  for (const key of ["ArrowDown", "ArrowLeft"]) await tab.keyboard.press(key);
  await expectText(tab, ".open:focus", "urn b");
  child.kill("SIGKILL");
  await tab.getByRole("searchbox").fill("tea");
  await expectText(tab, ".problem", "تعذّر الوصول إلى البحث");
});

test("numbers and dates are the reader's, an owner adds a language, and caches are told", async () => {
  const itsy = commandIn(scratch({ "itsy.toml": '[messages.nl]\nimages = "<Foto’s>"\n' }));
  const { url, ask } = await serveSite(SITE, [], { itsy });
  const tab = await newTab({ locale: "de-AT" });
  await tab.goto(`${url}/?q=urns`);
  expect(await tab.title()).toBe("urns – Suche");
  expect(await tab.locator(".summary").textContent()).toMatch(/^\d Ergebnis(?:se)? in \d+(?:,\d)? ms$/);
  await expectText(tab, ".hit time", "09.03.2024");

  const headers = { "accept-language": "xx, nl-BE;q=0.9, de;q=0.8", ...ADMIN };
  expect((await ask("/?q=urns", { headers })).text).toMatch(
    /<html lang="nl" dir="ltr">.*>&lt;Foto’s&gt;<.*9 mrt 2024/s,
  );
  for (const path of ["/", "/?q=tea", "/results?q=tea", "/copy?url=none"])
    expect((await ask(path, { headers })).headers.vary, path).toBe("Accept-Language");
  expect((await ask("/admin", { headers: { ...headers, "accept-language": "ar" } })).text).toContain(
    'lang="en" dir="ltr"',
  );
});
