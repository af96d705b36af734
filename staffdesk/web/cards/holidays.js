import { date, day, fullDay, number, quantity, span } from "../format.js";
import { Figures } from "../parts/figures.js";
import { t } from "../texts/index.js";
import { html } from "../view.js";
import { Card } from "./card.js";

export function Holidays({ result }) {
  const { start, end, workingDays, daysOff, holidays = [], makeUpWorkdays, nextHoliday } = result;
  const row = (name, when, badge) => html`<li><div><p>${name}</p><small>${when}</small></div>${badge}</li>`;
  const holiday = (each, name) =>
    row(name, span(each.start, each.end, fullDay), html`<span class="badge">${quantity(each.lengthDays, "days")}</span>`);
  return html`<${Card} icon="calendar" title=${t("tools.get_calendar")} result=${result} period=${span(start, end, date)}>
    ${() => html`
      <${Figures} rows=${[[t("holidays.working"), number(workingDays)], [t("holidays.off"), number(daysOff)]]} />
      <ul class="rows">
        ${holidays.map((each) => holiday(each, each.name))}
        ${makeUpWorkdays && row(t("holidays.makeUp"), makeUpWorkdays.map(day).join(", "))}
        ${nextHoliday && holiday(nextHoliday, t("holidays.next", nextHoliday))}
      </ul>
    `}
  <//>`;
}
