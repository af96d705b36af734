// What every card shares: a heading, the tool's note, and where its figures came from.

import { date, joined, month } from "../format.js";
import { Icon } from "../parts/icon.js";
import { named, t } from "../texts/index.js";
import { html } from "../view.js";

const sourceName = (source) =>
  source.startsWith("calendar ")
    ? t("sources.calendar", { country: source.slice("calendar ".length) })
    : named("sources", source);

/** `children` is a function, since a result with `noData` has no figures to draw. */
export function Card({ icon, title, result, period, children }) {
  const { employee, teamSize, note, noData, source, dataThrough, membersNotShown } = result;
  const who = employee ?? (teamSize !== undefined && t("cards.team", { count: teamSize }));
  const origin = joined(
    source && t("cards.source", { source: source.split(", ").map(sourceName).join(", ") }),
    dataThrough && t("cards.through", { date: date(dataThrough) }),
    result.latestMonth && t("cards.latest", { month: month(result.latestMonth) }),
  );
  return html`<section class="card">
    <div class="card-head">
      <span class="emblem"><${Icon} name=${icon} /></span>
      <div>
        <h3>${title}</h3>
        <small>${joined(period ?? (result.month && month(result.month)), who)}</small>
      </div>
    </div>
    <div class="card-body">
      ${!noData && children()}
      ${membersNotShown && html`<p class="hint">${t("cards.notShown", { count: membersNotShown })}</p>`}
      ${note && html`<p class="notice">${note}</p>`}
    </div>
    ${origin && html`<p class="card-foot">${origin}</p>`}
  </section>`;
}

/** Words a figure, unless the source did not give it. */
export const given = (value, write, ...more) =>
  value === undefined ? undefined : write(value, ...more);
