// Results as you type, and the keyboard. The page works without this, and the server renders all that it shows.
export {};

const TYPING_PAUSE_MS = 70;
const CRAWL_POLL_MS = 2000;

const form = document.querySelector("#search") as HTMLFormElement;
const input = form.querySelector("input") as HTMLInputElement;
const announcer = document.querySelector("#announcer") as HTMLElement;
const results = (): HTMLElement => document.querySelector("#results") as HTMLElement;

let request = new AbortController();
let writing = new AbortController();
let timer: number | undefined;
/** Whether the history's current entry was made by typing, and so is replaced by more typing. */
let isDraft = false;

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

/** Resolves with whether the results for this query string are now shown. */
async function show(search: string, isTyping: boolean): Promise<boolean> {
  callOff();
  const { signal } = request;
  const url = new URL(`results${search}`, form.action);
  if (isTyping) url.searchParams.set("typing", "true");
  try {
    const response = await fetch(url, { signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (response.status === 401) location.reload();
    const fresh = page.querySelector<HTMLElement>("#results");
    if (!fresh) throw new Error(page.querySelector("[role=alert]")?.textContent ?? "");
    writing.abort();
    results().replaceWith(fresh);
    document.title = fresh.dataset.title ?? "";
    announce(newsIn(fresh));
    followCrawl(isTyping);
    return true;
  } catch (error) {
    if (!signal.aborted) showProblem(error instanceof TypeError ? "" : (error as Error).message);
    return false;
  }
}

function newsIn(element: Element): string {
  return Array.from(element.querySelectorAll("[data-announce]"), ({ textContent }) => textContent).join(". ");
}

function announce(text: string): void {
  if (announcer.textContent !== text) announcer.textContent = text;
}

function showProblem(message: string): void {
  const problem = Object.assign(document.createElement("p"), {
    className: "problem",
    textContent: message || "The search cannot be reached. Press Enter to try again.",
  });
  results().replaceChildren(...results().querySelectorAll("input"), problem);
  announce(problem.textContent ?? "");
}

/** While a crawl brings more pages the results are renewed, but never under a reader's pointer, focus or answer. */
function followCrawl(isTyping: boolean): void {
  if (results().dataset.crawling === undefined) return;
  timer = setTimeout(() => {
    if (document.hidden || results().querySelector(":focus, a:hover, [open], .answer")) followCrawl(isTyping);
    else void show(location.search, isTyping);
  }, CRAWL_POLL_MS);
}

async function go(search: string, isTyping: boolean): Promise<boolean> {
  if (!(await show(search, isTyping))) return false;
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
async function* eventsOf({ body }: Response): AsyncGenerator<{ text?: string; html?: string }> {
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
  announce("Writing an answer");
  try {
    const response = await fetch(asking.action, { method: "POST", headers: { accept: "text/event-stream" }, signal });
    if (response.status === 401) location.reload();
    for await (const { text = "", html } of eventsOf(response)) {
      draft.append(text);
      const fresh = html && new DOMParser().parseFromString(html, "text/html").querySelector<HTMLElement>(".answer");
      if (!fresh) continue;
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

addEventListener("popstate", () => {
  isDraft = false;
  syncInput();
  void show(location.search, false);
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
  const link = target.closest<HTMLAnchorElement>("#results a:not(.hit a, .answer a, .open)");
  if (!link || link.href.split("?", 1)[0] !== form.action || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const isSuggestion = link.closest(".suggestions") !== null;
  isDraft &&= isSuggestion;
  if (!(await go(link.search, false))) return;
  syncInput();
  scrollTo(0, 0);
  if (isSuggestion) focusInput();
  else (results().querySelector<HTMLElement>(".open") ?? input).focus({ preventScroll: true });
});

function move(links: HTMLElement[], step: number): void {
  const focused = document.activeElement;
  const index = links.findIndex((link) => link === focused || link.closest(".hit")?.contains(focused)) + step;
  if (index < 0) focusInput();
  else links[index]?.focus();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const all = (selector: string): HTMLElement[] => [...results().querySelectorAll<HTMLElement>(selector)];
  const focused = document.activeElement;
  const [menu] = all(".menu[open] summary");
  const step = { ArrowDown: 1, ArrowUp: -1, ArrowRight: 1, ArrowLeft: -1 }[event.key] ?? 0;
  const isVertical = event.key === "ArrowDown" || event.key === "ArrowUp";
  if (event.key === "Escape" && menu) {
    menu.click();
    menu.focus();
  } else if ((event.key === "/" || event.key === "Escape") && focused !== input) {
    input.focus();
    input.select();
  } else if (isVertical && menu) {
    move([menu, ...all(".menu[open] a")], step);
  } else if (isVertical && focused !== document.body) {
    move(all(".open"), step);
  } else if (step !== 0 && !isVertical && focused?.closest(".suggestions, .images")) {
    move(all(focused.closest(".images") ? ".open" : ".suggestions a"), step);
  } else {
    return;
  }
  event.preventDefault();
});

followCrawl(false);
