import { money, month } from "../format.js";
import { Figures, Table } from "../parts/figures.js";
import { t } from "../texts/index.js";
import { html } from "../view.js";
import { Card, given } from "./card.js";

export const Payslip = ({ result }) =>
  html`<${Card} icon="pay" title=${t("tools.get_payslip")} result=${result}>
    ${() => html`<${Slip} ...${result} />`}
  <//>`;

function Slip({ netPay, grossPay, netPayChange, currency, comparedWith, ...slip }) {
  const { lines = [], newLines = [], linesGone = [] } = slip;
  const signed = (amount, unit) => money(amount, unit, { signDisplay: "exceptZero" });
  const whole = (text) => text.replace(/^[+-]/, "$&\u2060"); // or a line may end on the sign
  const compared = (amount) =>
    t("pay.compared", { amount: whole(signed(amount, currency)), month: month(comparedWith) });
  const change = (line) => (newLines.includes(line.name) ? t("pay.new") : given(line.change, signed));
  return html`<${Figures}
      rows=${[
        [t("pay.net"), given(netPay, money, currency), given(netPayChange, compared)],
        [t("pay.gross"), given(grossPay, money, currency)],
      ]}
    />
    <${Table}
      label=${t("tools.get_payslip")} rows=${lines}
      columns=${[
        [t("pay.item"), (line) => line.name, "wrap"],
        [t("pay.amount"), (line) => given(line.amount, money), "right"],
        [t("pay.change"), change, "right muted"],
      ]}
    />
    ${linesGone.length > 0 && html`<p class="hint">${t("pay.gone", { names: linesGone.join(", ") })}</p>`}`;
}
