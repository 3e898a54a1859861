// Results as you type, and the keyboard. The page works without this, and the server renders all that it shows.
export {};

const TYPING_PAUSE_MS = 70;
const CRAWL_POLL_MS = 2000;
/** Questions have a rate limit, so during a crawl the quote is renewed only with every so many polls. */
const POLLS_PER_QUOTE = 5;
/** A pointer that has moved this lately may be on its way to a link. */
const POINTER_REST_MS = 1000;
const FOCUSABLE = "a, summary, button, .answer";

const form = document.querySelector("#search") as HTMLFormElement;
const input = form.querySelector("input") as HTMLInputElement;
const announcer = document.querySelector("#announcer") as HTMLElement;
const results = (): HTMLElement => document.querySelector("#results") as HTMLElement;
const all = (selector: string): HTMLElement[] => [...results().querySelectorAll<HTMLElement>(selector)];
const parse = (markup: string): Document => new DOMParser().parseFromString(markup, "text/html");

/** The box's name, by which the server tells this tab's searches from another's. It lasts only as long as the page. */
const boxName = results().dataset.search ?? Math.random().toString(36).slice(2);
/** It follows the clock, so that it goes on rising when Back brings this page from the cache. */
let lastStep = 0;
let request = new AbortController();
let writing = new AbortController();
let timer: number | undefined;
/** Whether the history's current entry was made by typing, and so is replaced by more typing. */
let isDraft = false;
let pointedAt = Number.NEGATIVE_INFINITY;

function formState(): string {
  const parameters = new URLSearchParams();
  for (const [name, value] of new FormData(form)) if (value !== "") parameters.set(name, String(value));
  return parameters.size > 0 ? `?${parameters}` : "";
}

function callOff(): void {
  clearTimeout(timer);
  request.abort();
  writing.abort();
  request = new AbortController();
}

/** A sign-in proxy answers with a redirect or with 403. Only a whole page can follow it to the provider. */
function needsSignIn({ status, type }: Response): boolean {
  return status === 401 || status === 403 || type === "opaqueredirect";
}

/** It rejects with the server's own message, if there is one. */
async function fetchResults(search: string, parameters: Record<string, boolean>): Promise<HTMLElement> {
  const url = new URL(`results${search}`, form.action);
  lastStep = Math.max(lastStep + 1, Date.now());
  for (const [name, value] of Object.entries({ ...parameters, box: boxName, step: lastStep }))
    url.searchParams.set(name, String(value));
  const response = await fetch(url, { redirect: "manual", signal: request.signal });
  if (needsSignIn(response)) {
    callOff();
    location.assign(form.action + search);
    throw new Error("");
  }
  const page = parse(await response.text());
  const fresh = page.querySelector<HTMLElement>("#results");
  if (!fresh) throw new Error(page.querySelector("[role=alert]")?.textContent ?? "");
  return fresh;
}

/** Resolves with whether the results for this query string are now shown. */
async function show(search: string, cause: { typing?: boolean; again?: boolean }): Promise<boolean> {
  callOff();
  const { signal } = request;
  try {
    const fresh = await fetchResults(search, cause);
    writing.abort();
    replaceResults(fresh, null);
    followCrawl(cause.typing ?? false);
    return true;
  } catch (error) {
    if (!signal.aborted) showProblem(error instanceof TypeError ? "" : (error as Error).message);
    return false;
  }
}

/** The focus stays on the same link, or else at the same place among the hits. A `box` that is given stays untouched. */
function replaceResults(fresh: HTMLElement, box: Element | null): void {
  const old = results();
  const focused = old.contains(document.activeElement) ? (document.activeElement as HTMLElement) : null;
  const place = placeOfFocus(all(".open"));
  const slot = box && fresh.querySelector(".answer, .answer-offer");
  if (box && slot) {
    const nodes = [...fresh.children];
    for (const child of [...old.children]) if (child !== box) child.remove();
    box.before(...nodes.slice(0, nodes.indexOf(slot)));
    box.after(...nodes.slice(nodes.indexOf(slot) + 1));
    old.toggleAttribute("data-crawling", fresh.hasAttribute("data-crawling"));
  } else old.replaceWith(fresh);
  document.title = fresh.dataset.title ?? "";
  announce(newsIn(results()));
  if (!focused || focused.isConnected) return;
  const nameOf = (element: Element): string =>
    element.className + (element.getAttribute("href") ?? element.textContent);
  const same = all(FOCUSABLE).find((element) => nameOf(element) === nameOf(focused));
  (same ?? all(".open")[place] ?? all(".open")[0] ?? input).focus({ preventScroll: true });
}

function newsIn(element: Element): string {
  return Array.from(element.querySelectorAll("[data-announce]"), ({ textContent }) => textContent).join(". ");
}

function announce(text: string): void {
  if (announcer.textContent !== text) announcer.textContent = text;
}

/** The filters stay in sight, as they hold for the next try. */
function showProblem(message: string): void {
  const problem = Object.assign(document.createElement("p"), {
    className: "problem",
    textContent: message || form.dataset.unreachable,
  });
  results().replaceChildren(...all("input, .toolbar"), problem);
  announce(problem.textContent ?? "");
}

function isInUse(element: Element): boolean {
  const selection = getSelection();
  const hasSelection = selection?.isCollapsed === false && element.contains(selection.anchorNode);
  return hasSelection || element.querySelector("[open]") !== null;
}

/** While a crawl brings more pages the results are renewed, though not while the reader is doing something in them. */
function followCrawl(isTyping: boolean, polls = 1): void {
  if (results().dataset.crawling === undefined) return;
  const { signal } = request;
  const mustWait = (): boolean =>
    document.hidden || performance.now() - pointedAt < POINTER_REST_MS || all(".toolbar, .hits").some(isInUse);
  const boxToKeep = (): Element | undefined =>
    all(".answer").find((box) => box.matches("[aria-busy], [data-written]") || isInUse(box));
  const renew = async (): Promise<void> => {
    const wantsQuote = !boxToKeep() && (all(".answer").length === 0 || polls % POLLS_PER_QUOTE === 0);
    let fresh = await fetchResults(location.search, { typing: isTyping, quote: wantsQuote });
    // The last quote is from all the pages.
    if (fresh.dataset.crawling === undefined && !wantsQuote && !boxToKeep())
      fresh = await fetchResults(location.search, { typing: isTyping });
    if (mustWait()) return;
    replaceResults(fresh, boxToKeep() ?? (fresh.querySelector(".answer") ? null : all(".answer")[0]));
  };
  timer = setTimeout(async () => {
    // After a failure the hits stay as they are, and the next poll tries again.
    if (!mustWait()) await renew().catch(() => {});
    if (!signal.aborted) followCrawl(isTyping, polls + 1);
  }, CRAWL_POLL_MS);
}

for (const name of ["pointermove", "pointerdown"])
  document.addEventListener(name, ({ target }) => {
    if (results().contains(target as Node)) pointedAt = performance.now();
  });

async function go(search: string, isTyping: boolean): Promise<boolean> {
  if (!(await show(search, isTyping ? { typing: true } : {}))) return false;
  history[isDraft || search === location.search ? "replaceState" : "pushState"](null, "", form.action + search);
  isDraft = isTyping;
  return true;
}

function syncInput(): void {
  input.value = new URLSearchParams(location.search).get("q") ?? "";
}

function focusInput(): void {
  input.focus();
  input.setSelectionRange(input.value.length, input.value.length);
}

input.addEventListener("input", () => {
  callOff();
  timer = setTimeout(() => go(formState(), true), TYPING_PAUSE_MS);
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  void go(formState(), false);
  // On a phone this puts the keyboard away.
  if (matchMedia("(pointer: coarse)").matches) input.blur();
});

/** Each server-sent event's data. EventSource cannot POST. */
async function* eventsOf({ body }: Response): AsyncGenerator<{ draft?: string; html?: string; address?: string }> {
  const reader = (body as ReadableStream).pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("data: ")) yield JSON.parse(line.slice("data: ".length));
  }
}

/** Shows the model's words as they come, and then the box that the server has made of them. */
async function askModel(asking: HTMLFormElement): Promise<void> {
  const box = asking.closest(".answer") as HTMLElement;
  const draft = box.querySelector(".draft") as HTMLElement;
  const problem = box.querySelector(".failure") as HTMLElement;
  writing = new AbortController();
  const { signal } = writing;
  draft.replaceChildren();
  problem.hidden = true;
  box.ariaBusy = "true";
  box.focus({ preventScroll: true });
  announce(box.querySelector(".writing h2")?.textContent ?? "");
  try {
    const url = new URL(asking.action);
    url.searchParams.set("search", results().dataset.search ?? "");
    const response = await fetch(url, {
      method: "POST",
      headers: { accept: "text/event-stream" },
      redirect: "manual",
      signal,
    });
    if (needsSignIn(response)) location.reload();
    for await (const event of eventsOf(response)) {
      if (event.draft !== undefined) draft.replaceChildren(...parse(event.draft).body.childNodes);
      const fresh = event.html && parse(event.html).querySelector<HTMLElement>(".answer");
      if (!fresh) continue;
      if (event.address) history.replaceState(null, "", event.address);
      const hadFocus = document.activeElement === box;
      box.replaceWith(fresh);
      if (hadFocus) fresh.focus({ preventScroll: true });
      return announce(newsIn(fresh));
    }
  } catch {
    // A lost connection and a stream that ends early come to the same.
  }
  box.ariaBusy = null;
  problem.hidden = signal.aborted;
  if (!signal.aborted) announce(problem.textContent ?? "");
}

document.addEventListener("submit", (event) => {
  const asking = (event.target as Element).closest<HTMLFormElement>(".answer form");
  if (!asking) return;
  event.preventDefault();
  void askModel(asking);
});

/** On Back, the arrow keys go on from the link that was followed. */
function focusFollowedLink(): void {
  const links = all("a").filter((link) => link.getAttribute("href") === history.state?.followed);
  (links.find((link) => link.className === history.state.kind) ?? links[0])?.focus({ preventScroll: true });
}

addEventListener("popstate", async () => {
  isDraft = false;
  syncInput();
  if (await show(location.search, { again: true })) focusFollowedLink();
});

/** Some browsers ignore `ping`, so the script sends it for all. */
function reportClick({ target }: MouseEvent): void {
  const link = (target as Element).closest("a[ping]");
  if (link && navigator.sendBeacon(link.getAttribute("ping") ?? "")) link.removeAttribute("ping");
}

document.addEventListener("auxclick", (event) => event.button === 1 && reportClick(event));
document.addEventListener("click", async (event) => {
  reportClick(event);
  const target = event.target as Element;
  for (const menu of document.querySelectorAll<HTMLDetailsElement>(".menu[open]")) menu.open = menu.contains(target);
  const followed = target.closest(".hit a, .answer a, .open");
  if (followed) history.replaceState({ followed: followed.getAttribute("href"), kind: followed.className }, "");
  const link = target.closest<HTMLAnchorElement>("#results a:not(.hit a, .answer a, .open)");
  if (!link || link.href.split("?", 1)[0] !== form.action || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const isSuggestion = link.closest(".suggestions") !== null;
  isDraft &&= isSuggestion;
  if (!(await go(link.search, false))) return;
  syncInput();
  scrollTo(0, 0);
  if (isSuggestion) focusInput();
  else (all(".open")[0] ?? input).focus({ preventScroll: true });
});

function placeOfFocus(links: readonly HTMLElement[]): number {
  const focused = document.activeElement;
  return links.findIndex((link) => link === focused || link.closest(".hit")?.contains(focused));
}

function move(links: readonly HTMLElement[], step: number): void {
  const place = placeOfFocus(links);
  const index = place < 0 ? Math.sign(step) - 1 : place + step;
  if (index < 0) focusInput();
  else links[Math.min(index, links.length - 1)]?.focus();
}

/** Through the hits, or the rows of images, and on to the next page. With no focus, it starts at the first in sight. */
function moveVertically(step: number): void {
  const links = all(".open, [rel=next]");
  const grid = document.activeElement?.closest(".images");
  const columns = grid ? getComputedStyle(grid).gridTemplateColumns.split(" ").length : 1;
  const isStart = document.activeElement === document.body && (step > 0 || scrollY > 0);
  const inSight = isStart && links.find((link) => link.getBoundingClientRect().top >= 0);
  if (inSight) inSight.focus();
  else move(links, step * columns);
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const focused = document.activeElement;
  const [menu] = all(".menu[open] summary");
  const forward = document.dir === "rtl" ? -1 : 1;
  const step = { ArrowDown: 1, ArrowUp: -1, ArrowRight: forward, ArrowLeft: -forward }[event.key] ?? 0;
  const isVertical = event.key === "ArrowDown" || event.key === "ArrowUp";
  if (event.key === "Escape" && menu) {
    menu.click();
    menu.focus();
  } else if ((event.key === "/" || event.key === "Escape") && focused !== input) {
    input.focus();
    input.select();
  } else if (isVertical && menu) {
    move([menu, ...all(".menu[open] a")], step);
  } else if (isVertical && (focused !== document.body || all(".open").length > 0)) {
    moveVertically(step);
  } else if (step !== 0 && !isVertical && focused?.closest(".suggestions, .images")) {
    move(all(focused.closest(".images") ? ".open" : ".suggestions a"), step);
  } else {
    return;
  }
  event.preventDefault();
});

focusFollowedLink();
followCrawl(false);
