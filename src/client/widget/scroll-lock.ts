import { capture } from "./dom.ts";

/**
 * Holds the host page still until `signal` ends, while `scroller` still scrolls. It changes none of the page's styles:
 * `overflow: hidden` would take the scrollbar away, move the layout and unstick sticky headers.
 */
export function lockScroll(scroller: HTMLElement, signal: AbortSignal): void {
  function onGesture(event: WheelEvent | TouchEvent): void {
    // Some sites scroll themselves, from these events.
    event.stopImmediatePropagation();
    const isZoom = "touches" in event ? event.touches.length > 1 : event.ctrlKey;
    const isInScroller = event.composedPath().includes(scroller) && scroller.scrollHeight > scroller.clientHeight;
    if (event.cancelable && !isZoom && !isInScroller) event.preventDefault();
  }
  capture(["wheel", "touchmove"], onGesture, signal);

  // Dragging a scrollbar cannot be prevented, only undone. On a phone this would fight a pinch.
  const place = { left: scrollX, top: scrollY, behavior: "instant" } as const;
  if (matchMedia("(pointer: fine)").matches) addEventListener("scroll", () => scrollTo(place), { signal });
}
