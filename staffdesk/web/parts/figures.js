// Ways to set out figures. A row whose value is unknown is left out, never shown as zero.

import { t } from "../texts/index.js";
import { html } from "../view.js";

const known = (value) => value !== undefined && value !== null && value !== false;

const pairs = (kind) => (props) =>
  html`<dl class=${kind}>
    ${props.rows
      .filter(([, value]) => known(value))
      .map(
        ([label, value, detail]) =>
          html`<div>
            <dt>${label}</dt>
            <dd>${value}${detail && html`<small>${detail}</small>`}</dd>
          </div>`,
      )}
  </dl>`;

/** `rows` are `[label, value, detail]`: large and side by side, or as a list. */
export const Figures = pairs("figures");
export const Terms = pairs("terms");

/** `columns` are `[heading, row => cell, class]`. One that no row fills is left out. */
export function Table({ label, columns, rows }) {
  if (!rows.length) return null;
  const filled = columns.filter(([, cell]) => rows.some((row) => known(cell(row))));
  return html`<div class="table" role="group" aria-label=${label} tabindex="0">
    <table>
      <thead>
        <tr>${filled.map(([name, , kind]) => html`<th scope="col" class=${kind}>${name}</th>`)}</tr>
      </thead>
      <tbody>
        ${rows.map(
          (row) =>
            html`<tr>${filled.map(([, cell, kind]) => html`<td class=${kind}>${cell(row)}</td>`)}</tr>`,
        )}
      </tbody>
    </table>
  </div>`;
}

/** A bar of `parts`, each `[amount, colour]`. The figures beside it say the same in words. */
export const Meter = ({ parts, whole }) =>
  html`<div class="meter" aria-hidden="true">
    ${parts
      .filter(([amount]) => amount > 0)
      .map(([n, colour]) => html`<i class=${colour} style=${{ width: `${(100 * n) / whole}%` }} />`)}
  </div>`;

/** `entries` are `[label, colour]`. */
export const Legend = ({ entries }) =>
  html`<ul class="legend">
    ${entries.map(([label, colour]) => html`<li><i class=${colour} />${label}</li>`)}
  </ul>`;

const TONES = { approved: "good", joined: "good", pending: "warn", open: "info", rejected: "bad" };

export const Status = ({ status }) =>
  html`<span class="badge ${TONES[status] ?? ""}">${t(`status.${status}`)}</span>`;

export const Avatar = ({ name }) => {
  const letters = [...name.trim()];
  const chinese = /^\p{Script=Han}+/u.exec(name)?.[0];
  return html`<span class="avatar" aria-hidden="true">${chinese?.slice(-2) ?? letters[0]}</span>`;
};
