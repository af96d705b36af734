// Numbers and dates in the reader's language. A date with no time is never shifted by a zone.

import { locale, t } from "./texts/index.js";

let timeZone;

export function setTimeZone(zone) {
  timeZone = zone;
}

const DATE = { year: "numeric", month: "short", day: "numeric" };
const TIME = { hour: "2-digit", minute: "2-digit" };
const unbroken = (date) => date.replace(/(\w) /g, "$1\u00a0"); // a line may break after a comma
const calendar = (iso, options) =>
  unbroken(new Date(iso).toLocaleDateString(locale(), { ...options, timeZone: "UTC" }));

export const date = (iso) => calendar(iso, DATE);
export const month = (iso) => calendar(iso, { year: "numeric", month: "long" });
export const shortDate = (iso) => calendar(iso, { month: "short", day: "numeric" });
export const weekday = (iso, style = "short") => calendar(iso, { weekday: style });
export const day = (iso) => t("format.day", { date: shortDate(iso), weekday: weekday(iso) });
export const fullDay = (iso) => t("format.day", { date: date(iso), weekday: weekday(iso) });
export const span = (start, end, write = day) =>
  start === end ? write(start) : t("format.span", { start: write(start), end: write(end) });
export const moment = (iso) =>
  unbroken(new Date(iso).toLocaleString(locale(), { ...DATE, ...TIME, timeZone }));

export const number = (value, options) =>
  value.toLocaleString(locale(), { maximumFractionDigits: 4, ...options });
export const money = (value, currency, options) =>
  number(value, {
    ...(/^[A-Z]{3}$/.test(currency) && {
      style: "currency",
      currency,
      currencyDisplay: "narrowSymbol",
    }),
    minimumFractionDigits: 2,
    ...options,
  });

/** `unit` is days, hours, minutes or times. */
export const quantity = (count, unit) => t(`format.${unit}`, { count });

export const leaveLength = (leave) =>
  leave.hours ? quantity(leave.hours, "hours") : quantity(leave.days, "days");

/** A request's dates with their weekdays, and the half of a day where it takes only half. */
export function leaveDates({ start, end, startHalf, endHalf }, write = fullDay) {
  const from = startHalf === "pm" ? t("format.pm", { day: write(start) }) : write(start);
  const to = endHalf === "am" ? t("format.am", { day: write(end) }) : write(end);
  if (start === end) return startHalf === "pm" ? from : to;
  return t("format.span", { start: from, end: to });
}

export const joined = (...parts) => parts.filter(Boolean).join(" · ");
