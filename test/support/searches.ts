import { expect } from "vitest";
import { expectText } from "./browser.ts";

/** Each query on record, with how often it was searched for, and how often that led to a click. */
export async function loggedBy({ admin }) {
  const { topQueries } = (await admin("report")).json();
  return Object.fromEntries(topQueries.map(({ query, searches, clicked }) => [query, [searches, clicked]]));
}

export const expectLogged = (server, queries) =>
  expect.poll(() => loggedBy(server), { timeout: 20_000 }).toEqual(queries);

/** Presses each key, and waits until the server has answered it, as it has for someone who types slowly. */
export async function press(tab, ...keys) {
  for (const key of keys) {
    const answered = tab.waitForResponse(/\/(?:results|api\/search)\?/);
    await tab.keyboard.press(key);
    await (await answered).finished();
  }
}

/** Types over whatever is in the box, which has the focus. */
export async function retype(tab, text) {
  await tab.keyboard.press("Control+a");
  await press(tab, ...text);
}

/** Clicks a link that leaves the search page, and comes back. */
export async function openAndReturn(tab, selector) {
  const results = tab.url();
  await tab.locator(selector).first().click();
  await tab.waitForURL((url) => url.href !== results);
  await tab.goBack();
  await expectText(tab, ".summary", "result");
}
