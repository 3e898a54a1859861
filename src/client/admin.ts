// Keeps the running crawl's panel up to date, and the counts around it. It never touches a form's fields.
export {};

const POLL_MS = 1000;

/** Null if the server did not answer, as it may be restarting. */
async function fetchPage(url: string): Promise<Document | "signed-out" | null> {
  try {
    // A sign-in proxy answers an ended session with a redirect.
    const response = await fetch(url, { redirect: "manual" });
    if (response.status === 401 || response.type === "opaqueredirect") return "signed-out";
    return response.ok ? new DOMParser().parseFromString(await response.text(), "text/html") : null;
  } catch {
    return null;
  }
}

/** Replaces only what differs, so that a button keeps its focus and a click on it is not lost. */
function update(old: Node, fresh: Node): void {
  if (old.isEqualNode(fresh)) return;
  const [oldChildren, freshChildren] = [[...old.childNodes], [...fresh.childNodes]];
  if (old.cloneNode().isEqualNode(fresh.cloneNode()) && oldChildren.length === freshChildren.length)
    for (const [i, child] of oldChildren.entries()) update(child, freshChildren[i]);
  else old.parentNode?.replaceChild(fresh, old);
}

/** Returns whether it could. */
async function renewLiveParts(url: string): Promise<boolean> {
  const page = await fetchPage(url);
  if (!(page instanceof Document)) return false;
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh) update(part, fresh);
  }
  return true;
}

async function follow(panel: HTMLElement, signedOut: HTMLTemplateElement): Promise<void> {
  const { poll = "", page = "" } = panel.dataset;
  const stageOf = (): string | undefined => panel.querySelector<HTMLElement>("[data-stage]")?.dataset.stage;
  let [shownStage, hasRun] = [stageOf(), false];
  for (;;) {
    hasRun ||= panel.querySelector("[data-running]") !== null;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const answer = document.hidden ? null : await fetchPage(poll);
    const fresh = answer === "signed-out" ? signedOut.content.firstChild?.cloneNode(true) : answer?.body.firstChild;
    if (!fresh || !panel.firstChild) continue;
    update(panel.firstChild, fresh);
    if (answer === "signed-out" || stageOf() === shownStage || !(await renewLiveParts(page))) continue;
    shownStage = stageOf();
    // It said that a crawl was queued.
    if (hasRun && !panel.querySelector("[data-running]")) document.querySelector(".banner")?.remove();
  }
}

const panel = document.querySelector<HTMLElement>("#crawl");
const signedOut = document.querySelector<HTMLTemplateElement>("#signed-out");
if (panel && signedOut) void follow(panel, signedOut);
