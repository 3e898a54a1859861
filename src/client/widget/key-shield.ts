import { capture, isCharacter } from "./dom.ts";

/**
 * Keeps what is typed in the open dialog from the site's shortcuts, and hands each key to `onKey` instead. A site sees
 * only the shadow root's host as the target, and so does not know that the reader is in a text box.
 */
export function shieldKeys(
  host: HTMLElement,
  dialog: HTMLDialogElement,
  input: HTMLInputElement,
  onKey: (event: KeyboardEvent) => void,
  signal: AbortSignal,
): void {
  // Only a listener that captures on the window, and is older than this one, still hears a key. Most ask this first.
  Object.defineProperty(host, "isContentEditable", { get: () => dialog.open });

  function onEvent(event: Event): void {
    // The focus falls to the body when a button is hidden. Any other target is in a dialog above this one.
    if (!dialog.open || (event.target !== host && event.target !== document.body)) return;
    event.stopImmediatePropagation();
    if (!(event instanceof KeyboardEvent && event.type === "keydown")) return;
    // Safari ends a composition before the Enter that confirms it, which only this code gives away.
    if (event.isComposing || event.keyCode === 229) return;
    if (isCharacter(event) && event.key !== " ") input.focus();
    // Such a listener has taken the character for a shortcut.
    if (isCharacter(event) && event.defaultPrevented) document.execCommand("insertText", false, event.key);
    onKey(event);
  }
  capture(["keydown", "keypress", "keyup", "beforeinput", "copy", "cut", "paste"], onEvent, signal);
}
