// Model calls, tokens, cost and failures by day, for the whole company.

import { date, money, number } from "../format.js";
import { useResource } from "../hooks.js";
import { Choice } from "../parts/controls.js";
import { Table } from "../parts/figures.js";
import { Loaded } from "../parts/states.js";
import { t } from "../texts/index.js";
import { html, useState } from "../view.js";
import { Chart } from "./chart.js";
import { Section } from "./section.js";

const cost = (amount) => money(amount);

export function Usage() {
  const [days, setDays] = useState(30);
  const usage = useResource(`admin/usage?days=${days}`);
  const periods = [7, 30, 90].map((count) => [count, t("format.days", { count })]);
  const tools = html`<${Choice} label=${t("usage.period")} options=${periods} value=${days} onChange=${setDays} />`;
  return html`<${Section} title=${t("admin.usage")} help=${t("usage.help")} tools=${tools}>
    <${Loaded} resource=${usage}>${(data) => html`<${Charts} days=${data.records} />`}<//>
  <//>`;
}

function Charts({ days }) {
  const tokens = [
    [t("usage.prompt"), "teal", (day) => day.promptTokens - day.cachedTokens],
    [t("usage.cached"), "blue", (day) => day.cachedTokens],
    [t("usage.completion"), "violet", (day) => day.completionTokens],
  ];
  const one = (name, colour) => ({
    days,
    title: t(`usage.${name}`),
    series: [[t(`usage.${name}`), colour, (day) => day[name] ?? 0]],
  });
  const unpriced = days.some((day) => day.calls > day.failures && day.cost === null);
  const priced = !unpriced || days.some((day) => day.cost > 0);
  return html`<div class="charts">
      <${Chart} ...${one("calls", "teal")} />
      <${Chart} title=${t("usage.tokens")} days=${days} series=${tokens} />
      <${Chart} ...${one("cost", "amber")} write=${priced ? cost : () => "–"} note=${t(unpriced ? "usage.unpriced" : "usage.currency")} />
      <${Chart} ...${one("failures", "red")} />
    </div>
    <details>
      <summary>${t("usage.table")}</summary>
      <${Table}
        label=${t("usage.table")} rows=${[...days].reverse()}
        columns=${[
          [t("common.date"), (day) => date(day.day)],
          [t("usage.calls"), (day) => number(day.calls), "right"],
          [t("usage.failures"), (day) => number(day.failures), "right"],
          ...tokens.map(([label, , read]) => [label, (day) => number(read(day)), "right"]),
          [t("usage.cost"), (day) => (day.cost === null ? "–" : cost(day.cost)), "right"],
        ]}
      />
    </details>`;
}
