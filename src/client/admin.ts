// Keeps the running crawl's panel up to date, and the counts around it once the crawl ends.
export {};

const POLL_MS = 1000;

async function partOf(url: string): Promise<Document> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(response.statusText);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

async function follow(panel: HTMLElement): Promise<void> {
  const root = new URL(panel.dataset.root ?? "", location.href).href;
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const wasRunning = panel.querySelector("[data-running]") !== null;
    const fresh = document.hidden ? null : await partOf(`${root}admin/crawl`).catch(() => null);
    if (!fresh) continue;
    if (fresh.body.innerHTML !== panel.innerHTML) panel.replaceChildren(...fresh.body.childNodes);
    // What the owner has begun to type is worth more than fresh counts.
    const isTyping = [...document.querySelectorAll("input")].some(({ value }) => value !== "");
    if (wasRunning && !panel.querySelector("[data-running]") && !isTyping) location.replace(`${root}admin`);
  }
}

const panel = document.querySelector<HTMLElement>("#crawl");
if (panel) void follow(panel);
