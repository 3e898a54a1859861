// Hands the reader's search key to the widget that opened this window.
export {};

const { origin = "", key } = (document.querySelector("[data-key]") as HTMLElement).dataset;
if (window.opener) {
  // The browser delivers it only to a page of this origin, which the server has checked.
  window.opener.postMessage({ itsySearchKey: key }, origin);
  close();
}
