// Stacked bars by day, in plain elements so that they follow the theme and the width.

import { date, number, shortDate } from "../format.js";
import { Legend } from "../parts/figures.js";
import { t } from "../texts/index.js";
import { html } from "../view.js";

const sum = (values) => values.reduce((total, value) => total + value, 0);

/** The next round number, whose half is round as well. */
function ceiling(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [2, 4, 6, 8, 10].find((step) => step * power >= value);
}

/** `series` are `[label, colour, day => value]`. */
export function Chart({ title, days, series, write = number, note }) {
  const totals = days.map((day) => sum(series.map(([, , read]) => read(day))));
  const highest = Math.max(...totals);
  const top = highest && ceiling(highest);
  const tick = (value) => top > 0 && number(value, { notation: "compact" });
  const bar = (day, n) =>
    html`<div title="${date(day.day)}: ${write(totals[n])}">
      ${series.map(
        ([, colour, read]) =>
          read(day) > 0 && html`<i class=${colour} style=${{ height: `${(100 * read(day)) / top}%` }} />`,
      )}
    </div>`;
  return html`<section class="card chart">
    <div class="spread">
      <div><h3>${title}</h3><b>${write(sum(totals))}</b></div>
      ${series.length > 1 && html`<${Legend} entries=${series} />`}
    </div>
    <div class="plot" role="img" aria-label=${t("usage.chart", { title, highest: write(highest) })}>
      <div class="ticks"><span>${tick(top)}</span><span>${tick(top / 2)}</span><span>0</span></div>
      <div class="bars">${days.map(bar)}</div>
      <div class="dates"><span>${shortDate(days[0].day)}</span><span>${shortDate(days.at(-1).day)}</span></div>
    </div>
    ${note && html`<p class="hint">${note}</p>`}
  </section>`;
}
