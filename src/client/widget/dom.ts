/** Strings among the children stay text. The dialog never parses markup, so it also runs under Trusted Types. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** Hears events before any element of the host page does, and so even those that the page stops. */
export function capture<Type extends keyof WindowEventMap>(
  types: Type[],
  listener: (event: WindowEventMap[Type]) => void,
  signal: AbortSignal,
): void {
  for (const type of types) addEventListener(type, listener, { capture: true, passive: false, signal });
}

/** Whether a key types a character. AltGr reports itself as Ctrl and Alt together. */
export function isCharacter({ key, ctrlKey, altKey, metaKey }: KeyboardEvent): boolean {
  return key?.length === 1 && !metaKey && ctrlKey === altKey;
}

/** Leaves an unchanged text alone, as replacing it would lose a click that has begun on it. */
export function setText(target: Element, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}
