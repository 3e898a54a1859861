// A phone lays out a wide page, or one with no viewport tag, larger than its screen, and `position: fixed` goes by that
// layout. So the button and the dialog go by the visual viewport, which is the part that the reader sees.

const FONT_PX = 16;

/** Tells an element's styles where that part is. They give sizes in em, which this makes the same at any scale. */
export function fitToScreen({ style }: HTMLElement): void {
  const { offsetLeft, offsetTop, width, height, scale } = visualViewport as VisualViewport;
  const lengths = { left: offsetLeft, top: offsetTop, width, height, font: FONT_PX / scale };
  for (const [name, length] of Object.entries(lengths)) style.setProperty(`--screen-${name}`, `${length}px`);
}

export function onScreenChange(listener: () => void, signal: AbortSignal): void {
  for (const type of ["resize", "scroll"]) visualViewport?.addEventListener(type, listener, { signal });
}

/** Keeps an element within the screen as a keyboard comes up or the phone turns, and lets a pinch magnify it. */
export function keepOnScreen(target: HTMLElement, signal: AbortSignal): void {
  const screen = visualViewport as VisualViewport;
  let { scale, width } = screen;
  fitToScreen(target);
  onScreenChange(() => {
    const isSameScreen = Math.abs(screen.width * screen.scale - width * scale) < 2;
    if (isSameScreen && screen.scale > scale * 1.01) return;
    ({ scale, width } = screen);
    fitToScreen(target);
  }, signal);
}
