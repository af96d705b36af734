// Cards are drawn from what a tool returned, never from what the model said about it.

import { Draft } from "../leave/draft.js";
import { preferences } from "../preferences.js";
import { named, t } from "../texts/index.js";
import { html, useErrorBoundary, useMemo } from "../view.js";
import { Attendance } from "./attendance.js";
import { Balances } from "./balances.js";
import { Holidays } from "./holidays.js";
import { Overtime } from "./overtime.js";
import { Payslip } from "./payslip.js";
import { People } from "./people.js";
import { Policy } from "./policy.js";

const CARDS = new Map([
  ["get_attendance", Attendance],
  ["get_leave", Balances],
  ["request_leave", ({ result }) => html`<${Draft} shown=${result.action} />`],
  ["get_overtime", Overtime],
  ["get_payslip", Payslip],
  ["find_people", People],
  ["search_policy", Policy],
  ["get_calendar", Holidays],
]);

/** A tool's result keeps the tool's own keys; the rest of the API is in camelCase. */
function camel(value) {
  if (Array.isArray(value)) return value.map(camel);
  if (typeof value !== "object" || value === null) return value;
  const rename = (key) => key.replace(/_(\w)/g, (_, letter) => letter.toUpperCase());
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [rename(key), camel(item)]));
}

const fruitless = ({ result }) => result.error || result.passages?.length === 0;

export function Cards({ tools }) {
  // A call that the model repeated, or got right at a later try, is not worth showing.
  const outdone = (use, position) =>
    tools
      .slice(position + 1)
      .some(
        (later) =>
          later.name === use.name &&
          (fruitless(use) || JSON.stringify(later.result) === JSON.stringify(use.result)),
      );
  return useMemo(
    () => tools.map((use, n) => !outdone(use, n) && html`<${Result} key=${n} ...${use} />`),
    [tools, preferences.language],
  );
}

function Result({ name, result }) {
  const [broken] = useErrorBoundary(); // a company's own tool may reuse a name with another shape
  const tool = named("tools", name);
  if (result.error?.message) {
    const label = t(name === "request_leave" ? "cards.noDraft" : "cards.failed", { tool });
    return html`<details class="aside"><summary>${label}</summary><p>${result.error.message}</p></details>`;
  }
  // A result that was cut off has none of its keys, which a card would read as "nothing on record".
  const drawn = CARDS.has(name) && !broken && !result.cut_off;
  if (drawn) return html`<${CARDS.get(name)} result=${camel(result)} />`;
  return html`<details class="aside">
    <summary>${t("cards.used", { tool })}</summary>
    <p class="lines">${JSON.stringify(result, null, 2)}</p>
  </details>`;
}
