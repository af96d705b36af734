import { day, joined, number, quantity, weekday } from "../format.js";
import { Figures, Legend, Table, Terms } from "../parts/figures.js";
import { t } from "../texts/index.js";
import { html } from "../view.js";
import { Card, given } from "./card.js";

/** A day takes the colour of the first of these that it has. */
const MARKS = {
  absent: "red",
  missing_punch: "rose",
  late: "amber",
  early: "amber",
  leave: "blue",
  trip: "violet",
  present: "teal",
  noRecord: "dashed",
  holiday: "grey",
};

export const Attendance = ({ result }) =>
  html`<${Card} icon="calendar" title=${t("tools.get_attendance")} result=${result}>
    ${() => html`<${Totals} ...${result} /><${result.members ? Team : Month} ...${result} />`}
  <//>`;

const minutes = (count) => (count ? quantity(count, "minutes") : null);

function Totals(r) {
  const due = r.daysDue ? t("attendance.due", { count: r.daysDue }) : null;
  return html`<${Figures}
    rows=${[
      [t("attendance.daysPresent"), given(r.daysPresent, number), due],
      [t("attendance.late"), given(r.lateCount, number), minutes(r.lateMinutes)],
      [t("attendance.early"), given(r.earlyCount, number), minutes(r.earlyMinutes)],
      [t("attendance.missing_punch"), given(r.missingPunches, number)],
      [t("attendance.daysAbsent"), given(r.absentDays, number)],
    ]}
  />`;
}

function Month({ month, calendar = {}, exceptions = [], leave = [], tripDays, overtimeHours }) {
  const [year, ordinal] = month.split("-").map(Number);
  const iso = (n) => new Date(Date.UTC(year, ordinal - 1, n)).toISOString().slice(0, 10);
  const before = (new Date(iso(1)).getUTCDay() + 6) % 7; // weeks begin on Monday
  const length = new Date(Date.UTC(year, ordinal, 0)).getUTCDate();
  const weeks = Array.from({ length: Math.ceil((before + length) / 7) }, (_, week) =>
    Array.from({ length: 7 }, (_, n) => week * 7 + n + 1 - before),
  );
  const marksOf = (n) =>
    Object.keys(MARKS).filter(
      (mark) =>
        calendar[mark]?.includes(n) || exceptions.some((e) => e.kind === mark && e.date === iso(n)),
    );
  const words = (marks) => marks.map((mark) => t(`attendance.${mark}`)).join(", ");
  function cell(n) {
    if (n < 1 || n > length) return html`<td />`;
    const marks = marksOf(n);
    return html`<td class=${MARKS[marks[0]] ?? "plain"} title=${words(marks)}>
      ${n}<span class="unseen"> ${words(marks)}</span>
    </td>`;
  }
  const coloured = new Set(weeks.flat().map((n) => marksOf(n)[0]));
  const legend = Object.entries(MARKS).filter(([mark]) => coloured.has(mark));
  const lines = [
    ...exceptions.map((each) => [day(each.date), exception(each)]),
    ...leave.map(({ type, amount, unit }) => [type, quantity(amount, unit)]),
    tripDays && [t("attendance.trip"), quantity(tripDays, "days")],
    overtimeHours && [t("tools.get_overtime"), quantity(overtimeHours, "hours")],
  ].filter(Boolean);
  return html`<div class="beside">
    <div class="stack tight">
      <table class="month">
        <thead><tr>${weeks[0].map((n) => html`<th scope="col">${weekday(iso(n))}</th>`)}</tr></thead>
        <tbody>${weeks.map((week) => html`<tr>${week.map(cell)}</tr>`)}</tbody>
      </table>
      <${Legend} entries=${legend.reverse().map(([mark, colour]) => [words([mark]), colour])} />
    </div>
    ${lines.length > 0 && html`<${Terms} rows=${lines} />`}
  </div>`;
}

const exception = (e) =>
  joined(t(`attendance.${e.kind}`), minutes(e.minutes), e.time, e.days && quantity(e.days, "days"));

function Team({ members }) {
  const figure = (key) => (row) => given(row[key], number);
  return html`<${Table}
    label=${t("tools.get_attendance")} rows=${members}
    columns=${[
      [t("common.name"), (row) => joined(row.name, row.noData && t("attendance.noRecord"))],
      [t("attendance.daysPresent"), figure("daysPresent"), "right"],
      [t("attendance.late"), figure("lateCount"), "right"],
      [t("attendance.lateMinutes"), figure("lateMinutes"), "right"],
      [t("attendance.early"), figure("earlyCount"), "right"],
      [t("attendance.missing_punch"), figure("missingPunches"), "right"],
      [t("attendance.daysAbsent"), figure("absentDays"), "right"],
      [t("attendance.daysLeave"), figure("leaveDays"), "right"],
    ]}
  />`;
}
