// Some browsers keep even a `no-store` page in memory for Back. It is asked for again, as its reader may have signed out.
export {};

addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  document.body.replaceChildren();
  location.reload();
});
