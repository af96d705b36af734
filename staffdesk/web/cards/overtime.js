import { day, joined, money, number, quantity } from "../format.js";
import { Figures, Table } from "../parts/figures.js";
import { t } from "../texts/index.js";
import { html } from "../view.js";
import { Card, given } from "./card.js";

const KINDS = { workday: "workdayHours", rest_day: "restDayHours", holiday: "holidayHours" };
const hours = (count) => quantity(count, "hours");

export const Overtime = ({ result }) =>
  html`<${Card} icon="clock" title=${t("tools.get_overtime")} result=${result}>
    ${() => html`<${Hours} ...${result} />`}
  <//>`;

function Hours(r) {
  const byKind = Object.entries(KINDS).map(
    ([kind, key]) => r[key] && `${t(`overtime.${kind}`)} ${number(r[key])}`,
  );
  const wage = r.hourlyWage && t("overtime.hourly", { amount: money(r.hourlyWage, r.currency) });
  return html`<${Figures}
      rows=${[
        [t("overtime.total"), hours(r.overtimeHours), joined(...byKind)],
        [t("overtime.pay"), given(r.payDue, money, r.currency), wage],
        [t("overtime.inLieu"), r.inLieuHours > 0 && hours(r.inLieuHours)],
        [t("status.approved"), given(r.approvedHours, hours)],
        [t("status.pending"), given(r.pendingHours, hours)],
      ]}
    />
    <${Table}
      label=${t("tools.get_overtime")} rows=${r.members ?? r.days ?? []}
      columns=${[
        [t("common.name"), (row) => row.name],
        [t("common.date"), (row) => given(row.date, day)],
        [t("overtime.kind"), (row) => row.kind && t(`overtime.${row.kind}`)],
        [t("overtime.limit"), (row) => row.overLimit && html`<span class="badge bad">${t("overtime.over")}</span>`],
        [t("overtime.hours"), (row) => number(row.hours ?? row.overtimeHours), "right"],
      ]}
    />`;
}
