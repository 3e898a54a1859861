import { expect, test } from "vitest";
import { SearchAnalyticsRecorder } from "./recorder.ts";

const HOUR_MS = 3600_000;

/** A recorder with a clock of its own. Each request comes 100 ms after the last. */
function recording() {
  const log = new Set();
  let [now, count] = [0, 0];
  const recorder = new SearchAnalyticsRecorder(
    (search) => log.add(search),
    () => now,
  );
  const wait = (ms) => {
    now += ms;
    recorder.countRests();
  };
  const ask = (query, intent, more = {}) => {
    wait(100);
    const id = String(++count);
    const box = intent === "visit" ? id : "box";
    const figures = { hits: 1, tookMs: 1, urls: ["shop:1"] };
    const event = { kind: "searched", id, rowId: count, client: "a", box, at: now, query, intent, ...figures, ...more };
    recorder.apply(event, true);
    return event;
  };
  const click = (id, hit = 0) => recorder.apply({ kind: "clicked", id, hit }, true);
  return { recorder, wait, ask, click, rows: () => [...log], queries: () => Array.from(log, ({ query }) => query) };
}

/** `<` is Backspace, `!` Enter, `*` a click, `^` selects all, `.` is a look at the results, and `~` a long read. */
function searchesOf(keys, more = {}) {
  const { wait, ask, click, queries } = recording();
  let [text, id] = ["", ""];
  for (const key of keys) {
    if (key === "^") text = "";
    else if (key === "." || key === "~") wait(key === "." ? 3000 : 60_000);
    else if (key === "*") click(id);
    else {
      if (key !== "!") text = key === "<" ? text.slice(0, -1) : text + key;
      id = ask(text.trim(), key === "!" ? "search" : "keystroke", more).id;
    }
  }
  wait(3000);
  return queries();
}

test.each([
  ["green tea", ["green tea"]],
  ["gre~en. tea!!", ["green tea"]],
  ["green~ tea", ["green", "green tea"]],
  ["basilk<!", ["basil"]],
  ["basilk.<*", ["basil"]],
  ["basilk<", ["basil"]],
  ["basilk!<!", ["basilk", "basil"]],
  ["basli.<<il", ["basil"]],
  ["configruat<<<<uration", ["configuration"]],
  ["g<tea", ["tea"]],
  ["quince^quark", ["quince", "quark"]],
  ["tea<<<toast", ["tea", "toast"]],
  ["ai^ml", ["ai", "ml"]],
  ["basil<<<<<", ["basil"]],
  ["green zzz<<<tea", ["green zzz", "green tea"]],
  ["green zzz.<<<<", ["green zzz", "green"]],
  ["vitamin c.<d", ["vitamin c", "vitamin d"]],
  ["tea! pot", ["tea", "tea pot"]],
  ["tea*pot", ["tea", "teapot"]],
  ["tea!<a!", ["tea"]],
  ["tea!<<<tea!", ["tea", "tea"]],
  ["lvcha^绿茶", ["绿茶"]],
])("the keys %s count as %j", (keys, queries) => {
  expect(searchesOf(keys)).toEqual(queries);
});

test("in a box without a name, what is left after deleting counts only once it is sent or clicked", () => {
  const unnamed = { box: undefined };
  expect(searchesOf("basil<", unnamed)).toEqual(["basil"]);
  expect(searchesOf("basilk<!", unnamed)).toEqual(["basil"]);
  expect(searchesOf("basilk<*", unnamed)).toEqual(["basil"]);
  expect(searchesOf("quince^quark", unnamed)).toEqual(["quince", "quark"]);
});

test("a search box that does not mark its keystrokes is told from a program by what and when it asks", () => {
  const asked = (pauseMs, ...texts) => {
    const { ask, wait, queries } = recording();
    for (const text of texts) {
      ask(text, "search", { box: undefined });
      wait(pauseMs);
    }
    return queries();
  };
  expect(asked(0, "te", "tea")).toEqual(["tea"]);
  expect(asked(5000, "te", "tea")).toEqual(["te", "tea"]);
  expect(asked(0, "tea", "tea pot", "tea", "tea")).toEqual(["tea", "tea pot", "tea", "tea"]);
});

test("a keystroke that is answered late, or heard twice, changes nothing", () => {
  const { recorder, ask, queries } = recording();
  const first = ask("g", "keystroke", { step: 1 });
  ask("green", "keystroke", { step: 3 });
  ask("grx", "keystroke", { step: 2 });
  recorder.apply(first, true);
  expect(queries()).toEqual(["green"]);
});

test("a page that is loaded again is the same search for an hour, and another client's is not", () => {
  const { ask, wait, queries } = recording();
  for (const query of ["tea", "pot", "tea"]) ask(query, "visit");
  ask("tea", "visit", { client: "b" });
  wait(2 * HOUR_MS);
  ask("tea", "return");
  ask("pot", "visit");
  expect(queries()).toEqual(["tea", "pot", "tea", "pot"]);
});

test("a return to a forgotten search counts only if it leads to a click", () => {
  const { ask, click, rows } = recording();
  const { id } = ask("tea", "return");
  expect(rows()).toEqual([]);
  click(id);
  expect(rows()).toMatchObject([{ query: "tea", clicked: ["shop:1"] }]);
});

test("a query is without hits only if it had none under any filter", () => {
  const { ask, rows } = recording();
  for (const hits of [0, 4, 0]) ask("tea", "search", { hits });
  expect(rows()).toMatchObject([{ hits: 4 }]);
});

test("only a link that was shown can be clicked, and only once", () => {
  const { recorder, ask, click, rows } = recording();
  const { id } = ask("tea", "search");
  recorder.apply({ kind: "linked", id: "links", of: id, urls: ["shop:2"] }, true);
  for (const [answer, hit] of [[id], [id], [id, 1], ["other"], ["links"]]) click(answer, hit);
  expect(rows()).toMatchObject([{ clicked: ["shop:1", "shop:2"] }]);
});
