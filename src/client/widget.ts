// A search dialog for any site. It lives in a shadow root, and builds its markup from text alone.

/** The server wraps this script in a function that is given these. */
declare const STYLES: string;

interface Hit {
  url: string;
  title: string;
  language: string;
  snippet: string;
  highlights: [number, number][];
  section: { title: string; url: string } | null;
  matched: "words" | "meaning" | "both";
}

interface Answer {
  hits: Hit[];
  total: number;
  correction: string | null;
  corrected: boolean;
  excluded: string[];
  error?: string;
}

const HITS = 8;
const TYPING_PAUSE_MS = 70;

const script = (document.currentScript ?? document.querySelector('script[src*="widget.js"]')) as HTMLScriptElement;
const server = new URL(".", script.src).href;
const KEY_ITEM = `itsy-search-key ${server}`;

if (script.dataset.token !== undefined)
  console.error("itsy: data-token is not used, and shows the access token to all; take it out, and change the token");

/** What a private server gave this reader. It opens only the search, and ends when they sign out there. */
let searchKey = withStorage((storage) => storage.getItem(KEY_ITEM));

/** A browser may deny a site its storage. The reader then signs in on each page. */
function withStorage<Result>(work: (storage: Storage) => Result): Result | null {
  try {
    return work(localStorage);
  } catch {
    return null;
  }
}

function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function ask(path: string, parameters: Record<string, string>, init: RequestInit): Promise<Response> {
  return fetch(`${server}${path}?${new URLSearchParams(parameters)}`, {
    ...init,
    headers: searchKey ? { authorization: `Bearer ${searchKey}` } : {},
    credentials: script.dataset.credentials === undefined ? "same-origin" : "include",
  });
}

const input = element("input", {
  type: "search",
  dir: "auto",
  role: "combobox",
  placeholder: script.dataset.placeholder ?? "Search",
  autocomplete: "off",
  autocapitalize: "off",
  spellcheck: "false",
  "aria-label": "Search",
  "aria-controls": "hits",
  "aria-expanded": "false",
});
const closer = element("button", { type: "button" }, "Close");
const list = element("div", { id: "hits", role: "listbox", "aria-label": "Results", tabindex: "-1", hidden: "" });
const message = element("p", { role: "status" });
const more = element("a", { href: server }, "All results");
const signIn = element("button", { type: "button", hidden: "" }, "Sign in");
const dialog = element(
  "dialog",
  { "aria-label": "Search", lang: "en" },
  element("div", { class: "top" }, input, closer),
  list,
  element("div", { class: "bottom" }, message, signIn, more),
);
const launcher = element(
  "button",
  { type: "button", class: "launcher", "aria-keyshortcuts": "Control+K Meta+K" },
  "Search ",
  element("kbd", {}, /Mac|iP/.test(navigator.platform) ? "⌘K" : "Ctrl K"),
);

let pending = new AbortController();
let pause: number | undefined;
let selected = 0;
/** Resolves when the list is for what is in the box. */
let shown = Promise.resolve();

function select(index: number): void {
  const options = [...list.children];
  selected = (index + options.length) % options.length || 0;
  for (const [i, option] of options.entries()) option.setAttribute("aria-selected", String(i === selected));
  if (options[selected]) input.setAttribute("aria-activedescendant", options[selected].id);
  else input.removeAttribute("aria-activedescendant");
  options[selected]?.scrollIntoView({ block: "nearest" });
}

function optionOf(
  { url, title, language, snippet, highlights, section, matched }: Hit,
  index: number,
  searchId: string | null,
): HTMLElement {
  const pieces = highlights.flatMap(([start, end], i) => [
    snippet.slice(highlights[i - 1]?.[1] ?? 0, start),
    element("mark", {}, snippet.slice(start, end)),
  ]);
  const href = /^https?:/i.test(url) ? (section?.url ?? url) : `${server}copy?${new URLSearchParams({ url })}`;
  const option = element(
    "a",
    { id: `hit-${index}`, role: "option", href, lang: language, dir: "auto", tabindex: "-1" },
    element("strong", {}, title, ...(section ? [element("span", {}, ` › ${section.title}`)] : [])),
    element("small", { dir: "auto" }, ...pieces, snippet.slice(highlights.at(-1)?.[1] ?? 0)),
    ...(matched === "meaning" ? [element("small", { lang: "en" }, element("i", {}, "Near in meaning"))] : []),
  );
  option.addEventListener("click", (event) => {
    if (searchId)
      ask("api/click", { id: searchId, hit: String(index) }, { method: "POST", keepalive: true }).catch(() => {});
    // A link to a section of this very page loads nothing, and the dialog would stay.
    if (!event.ctrlKey && !event.metaKey) dialog.close();
  });
  return option;
}

function render(options: HTMLElement[], text: string, needsSignIn = false): void {
  signIn.hidden = !needsSignIn;
  list.replaceChildren(...options);
  list.hidden = options.length === 0;
  input.setAttribute("aria-expanded", String(options.length > 0));
  message.textContent = text;
  select(0);
}

async function search(signal: AbortSignal): Promise<void> {
  // Read now, as a site may change it when its reader picks another version.
  const { filter } = script.dataset;
  const language = /^[a-z]{2,3}(?:-[a-z\d]{1,8})*$/i.exec(document.documentElement.lang)?.[0];
  const state = { q: input.value, ...(filter && { filter }), ...(language && { "prefer-language": language }) };
  more.href = `${server}?${new URLSearchParams(state)}`;
  if (state.q.trim() === "") return render([], "");
  try {
    const response = await ask(
      "api/search",
      { ...state, limit: String(HITS), prefix: "true", typing: "true" },
      { signal },
    );
    const { hits, total, correction, corrected, excluded, error }: Answer = await response.json();
    if (response.status === 401) return render([], "This search is private.", true);
    if (error) return render([], error);
    const count =
      total === 0 ? `No results for “${state.q}”` : total === 1 ? "1 result" : `${total.toLocaleString("en")} results`;
    render(
      hits.map((hit, i) => optionOf(hit, i, response.headers.get("itsy-search-id"))),
      (corrected ? `${count} for “${correction}”` : count) +
        (excluded.length > 0 ? `, leaving out pages with “${excluded.join("”, “")}”` : ""),
    );
  } catch (error) {
    if (signal.aborted) return;
    render([], "The search cannot be reached.");
    console.error(`itsy: is ${server} running, with --cors ${location.origin}?`, error);
  }
}

function openDialog(): void {
  // Sites that swap their pages in place may have thrown it out with the old one.
  if (!host.isConnected) document.body.append(host);
  if (!dialog.open) dialog.showModal();
  input.focus();
  input.select();
}

function searchSoon(): void {
  clearTimeout(pause);
  pending.abort();
  pending = new AbortController();
  const { signal } = pending;
  shown = new Promise((resolve) => {
    pause = setTimeout(() => search(signal).then(resolve), TYPING_PAUSE_MS);
  });
}

input.addEventListener("input", searchSoon);

// The token is typed into the server's own window, so this site never sees it.
signIn.addEventListener("click", () => {
  const query = new URLSearchParams({ origin: location.origin });
  window.open(`${server}widget/connect?${query}`, "itsy-sign-in", "popup,width=480,height=480");
});
addEventListener("message", ({ origin, data }) => {
  if (origin !== new URL(server).origin || typeof data?.itsySearchKey !== "string") return;
  searchKey = data.itsySearchKey;
  withStorage((storage) => storage.setItem(KEY_ITEM, data.itsySearchKey));
  input.focus();
  searchSoon();
});

dialog.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "ArrowDown" || event.key === "ArrowUp") select(selected + (event.key === "ArrowDown" ? 1 : -1));
  else if (event.key === "Enter" && event.target === input)
    void shown.then(() => (list.children[selected] as HTMLElement | undefined)?.click());
  else if (event.key === "Escape") dialog.close();
  else return;
  event.preventDefault();
});
// The site's own shortcuts must not hear what is typed here.
for (const type of ["keydown", "keypress", "keyup"]) dialog.addEventListener(type, (event) => event.stopPropagation());
dialog.addEventListener("click", ({ target }) => (target === dialog || target === closer) && dialog.close());
launcher.addEventListener("click", openDialog);

addEventListener(
  "keydown",
  (event) => {
    const isK = event.key?.toLowerCase() === "k" || (event.code === "KeyK" && !/^[a-z]$/i.test(event.key));
    if (!isK || !(event.ctrlKey || event.metaKey) || event.shiftKey || event.altKey) return;
    event.preventDefault();
    if (dialog.open) dialog.close();
    else openDialog();
  },
  true,
);
document.addEventListener("click", (event) => {
  if (!(event.target instanceof Element && event.target.closest("[data-itsy-open]"))) return;
  event.preventDefault();
  openDialog();
});

const host = document.createElement("itsy-search");
const shadow = host.attachShadow({ mode: "open" });
// A sheet that is made in script needs no leave from the site's content security policy.
const sheet = new CSSStyleSheet();
sheet.replaceSync(STYLES);
shadow.adoptedStyleSheets = [sheet];

function mount(): void {
  if (document.querySelector("itsy-search")) return;
  // A phone has no Ctrl-K, so there is always a button: the site's own, or else this one.
  launcher.hidden = document.querySelector("[data-itsy-open]") !== null || script.dataset.button === "false";
  shadow.append(element("div", { class: "root" }, launcher, dialog));
  document.body.append(host);
}

if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", mount);
else mount();
