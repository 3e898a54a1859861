import { expectAccessible, expectText, newTab } from "./browser.ts";
import { hub, manyPages, note, startSite } from "./site.ts";

/** A tab that is signed in to the admin of the server at `url`. */
export async function ownerTab(url, path = "/admin") {
  const tab = await newTab();
  const press = (name) => tab.getByRole("button", { name }).first().click();
  const follow = (name) => tab.getByRole("link", { name }).first().click();
  await tab.goto(url + path);
  await tab.getByLabel("Admin token").fill("owner-token");
  await press("Sign in");
  return { tab, press, follow };
}

/** The owner's main path, which is the same on a file and on a cluster. */
export async function lookAfterSource(url) {
  const pages = manyPages(14);
  const site = await startSite({
    "/": hub("/blog/post", "/slow", ...Object.keys(pages)),
    "/blog/post": note("post"),
    "/slow": () => new Promise(() => {}),
    ...pages,
  });
  const { tab, press, follow } = await ownerTab(url);
  await tab.getByLabel("Address").fill(site.url());
  await tab.getByLabel("Leave out").fill("/blog/**");
  await press("Add and crawl");
  await expectText(tab, "#sources", "unfinished");
  await press("Stop");
  await expectText(tab, ".banner", "The crawl is stopped");
  site.routes["/slow"] = note("slow");

  await press("Refresh");
  await expectText(tab, "#sources", "16 pages");
  await expectText(tab, "#sources", " finished");
  await tab.goto(`${url}/admin/pages?url=${site.url("/blog/post")}`);
  await expectText(tab, ".answer", "It is left out by /blog/**");
  await expectAccessible(tab);
  await press("Bring it in");
  await expectText(tab, ".answer", "indexed");
  await tab.locator("[data-running]").waitFor({ state: "detached" });

  for (const path of Object.keys(pages).slice(2)) delete site.routes[path];
  await follow("Sources");
  await press("Refresh");
  await follow("Review");
  await expectText(tab, "tbody", "Would go: it answers 404");
  await expectAccessible(tab);
  await press("Accept the refresh");
  await expectText(tab, "#sources", "5 pages");
}
