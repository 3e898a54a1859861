// The ways to open the dialog from the host page: Ctrl-K, and the site's own buttons.
import { capture, isCharacter } from "./dom.ts";

export const OPENER = "[data-itsy-open]";

const TEXT_FIELD =
  "textarea,[role=textbox],input:not([type=button],[type=checkbox],[type=radio],[type=range],[type=submit])";

export function isShortcut({ key = "", code, ctrlKey, metaKey, shiftKey, altKey }: KeyboardEvent): boolean {
  // On a layout without Latin letters, it is the key in K's place.
  const isK = key.toLowerCase() === "k" || (code === "KeyK" && /^[^ -~]$/.test(key));
  return isK && (ctrlKey || metaKey) && !shiftKey && !altKey;
}

/** From the event's target outwards, and also inside the site's own shadow roots. */
function elementsOf(event: Event): HTMLElement[] {
  return event.composedPath().filter((target): target is HTMLElement => target instanceof Element);
}

function isEditor(target: HTMLElement & { editContext?: unknown }): boolean {
  return target.isContentEditable || Boolean(target.editContext) || target.matches(TEXT_FIELD);
}

const isOpener = (target: HTMLElement): boolean => target.matches(OPENER);

export function listenForOpening(open: () => void, signal: AbortSignal): void {
  function onClick(event: MouseEvent): void {
    if (!elementsOf(event).some(isOpener)) return;
    event.preventDefault();
    open();
  }

  function onKey(event: KeyboardEvent): void {
    const path = elementsOf(event);
    const isInOpener = path.some(isOpener);
    const isInEditor = path.some(isEditor);
    // A link or a button turns its keys into a click by itself.
    const activates = isInOpener && /^(?:Enter| )$/.test(event.key) && !path[0].matches("a[href],button");
    // In an editor, Ctrl-K makes a link or deletes a line.
    const isOurShortcut = isShortcut(event) && !event.defaultPrevented && (isInOpener || !isInEditor);
    if (activates || isOurShortcut) event.preventDefault();
    // What is typed in a site's own search box follows the focus into the dialog.
    else if (!(isInOpener && isInEditor && isCharacter(event))) return;
    event.stopImmediatePropagation();
    if (!event.repeat) open();
  }

  capture(["click"], onClick, signal);
  capture(["keydown"], onKey, signal);
}
