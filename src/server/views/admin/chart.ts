import { type Html, html } from "../html.ts";

export interface Series {
  name: string;
  /** One for each day. */
  values: number[];
}

const HEIGHT = 100;
const BAR_WIDTH = 0.76;
/** More bars than this touch, as each is thinner than a pixel and would fade with a gap. */
const MAX_SPACED_BARS = 100;

/** The least of 1, 2, 5, 10, 20… that is not below `value`. */
function roundUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return unit * ([1, 2, 5].find((step) => step * unit >= value) ?? 10);
}

/** Bars by day, with each series drawn over the one before, which must be no less. */
export function chart(
  days: readonly string[],
  series: readonly Series[],
  format: (value: number) => string,
  most?: number,
): Html {
  const top = most ?? roundUp(Math.max(...series[0].values));
  const width = days.length > MAX_SPACED_BARS ? 1 : BAR_WIDTH;
  const bars = days.map((day, i) => {
    const label = `${day}: ${series.map(({ name, values }) => `${name} ${format(values[i])}`).join(", ")}`;
    const rects = series.map(({ values }, layer) => {
      const height = ((values[i] / top) * HEIGHT).toFixed(1);
      return html`<rect class="layer-${series.length - layer}" x="${i + (1 - width) / 2}" y="-${height}" width="${width}" height="${height}"/>`;
    });
    return series[0].values[i] > 0 && html`<g><title>${label}</title>${rects}</g>`;
  });
  const summary = series.map(({ name, values }) => `${name} by day, at most ${format(Math.max(...values))}`).join("; ");
  return html`<figure class="chart"><p class="axis"><span>${format(top)}</span></p>
<svg role="img" aria-label="${summary}" viewBox="0 -${HEIGHT} ${days.length} ${HEIGHT}" preserveAspectRatio="none">${bars}</svg>
<p class="axis"><span>${days[0]}</span><span>${days.at(-1)}</span></p>
<figcaption>${series.map(({ name }, layer) => html`<span class="key layer-${series.length - layer}">${name}</span>`)}</figcaption></figure>`;
}
