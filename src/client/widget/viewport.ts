// A phone lays out a wide page, or one with no viewport tag, larger than its screen, and `position: fixed` goes by that
// layout. So the button and the dialog go by the visual viewport, which is the part that the reader sees.
import { element } from "./dom.ts";

const FONT_PX = 16;

/** An unseen box that fills the layout viewport. As a popover it is in the top layer, which no transform moves. */
export const layoutFrame = element("div", { class: "frame", popover: "manual" });

/** In a wide right-to-left page, Chromium's `offsetLeft` does not start where fixed boxes do. */
function screenLeft({ offsetLeft, pageLeft }: VisualViewport): number {
  const isRightToLeft = getComputedStyle(document.body ?? document.documentElement).direction === "rtl";
  return isRightToLeft ? pageLeft - scrollX - layoutFrame.getBoundingClientRect().left : offsetLeft;
}

/** Tells an element's styles where the screen is. They give sizes in em, which this makes the same at any scale. */
export function fitToScreen({ style }: HTMLElement): void {
  const screen = visualViewport as VisualViewport;
  const { offsetTop, width, height, scale } = screen;
  const lengths = { left: screenLeft(screen), top: offsetTop, width, height, font: FONT_PX / scale };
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
