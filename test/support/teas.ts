import { filler, page } from "./site.ts";

export const QUESTION = "How long is green tea brewed?";
export const QUOTE = "Green tea is brewed at 80 degrees for two minutes.";

/** A site that answers a few questions. */
export const TEAS = {
  "/green": page(
    "Green tea",
    `<h1>Green tea</h1><p>${filler(1)}.</p><h2 id="brewing">Brewing</h2><p>${QUOTE}</p>
    <h2 id="timer">The timer</h2><p>To start the kettle timer, run:</p><pre>kettle --timer 120\n  --quiet &lt;b&gt;</pre>`,
  ),
  "/black": page(
    "Black tea",
    `<p>Unlike green tea, a black one is brewed in boiling water, and takes milk well.</p><p>${filler(2)}.</p>`,
  ),
  "/shop": page("Shop", `<p>We sell cups and saucers. ${filler(3)}.</p>`),
};
