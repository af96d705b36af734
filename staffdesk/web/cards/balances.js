import { date, joined, leaveDates, leaveLength, number, quantity } from "../format.js";
import { Meter, Status, Terms } from "../parts/figures.js";
import { t } from "../texts/index.js";
import { html } from "../view.js";
import { Card } from "./card.js";

export function Balances({ result }) {
  const { year, balances = [], otherLeaveTaken = [], requests = [], requestsFrom } = result;
  const hidden = result.requestsNotShown ?? result.requestCount - requests.length;
  const period = year ? t("format.year", { year: String(year) }) : t("leave.from", { date: date(requestsFrom) });
  return html`<${Card} icon="sun" title=${t("tools.get_leave")} result=${result} period=${period}>
    ${() => html`
      ${balances.length > 0 && html`<div class="balances">${balances.map(Balance)}</div>`}
      ${otherLeaveTaken.length > 0 &&
      html`<${Terms}
        rows=${otherLeaveTaken.map((each) => [each.type, t("leave.daysTaken", { count: each.days })])}
      />`}
      ${requests.length > 0 &&
      html`<details open=${!balances.length || requests.some(({ status }) => status === "pending")}>
        <summary>${t("leave.requests", { count: requests.length })}</summary>
        <ul class="rows">${requests.map(Request)}</ul>
        ${hidden > 0 && html`<p class="hint">${t("cards.notShown", { count: hidden })}</p>`}
      </details>`}
      ${!balances.length && !requests.length && html`<p class="hint">${t("leave.noRequests")}</p>`}
    `}
  <//>`;
}

function Balance(balance) {
  const { type, unit, remaining, pending = 0, available, taken, expiresOn } = balance;
  const part = (name) => balance[name] > 0 && t(`balance.${name}`, { amount: balance[name] });
  const lapse = (name) =>
    balance[name] &&
    html`<small class="warn">
      ${t(`balance.${name}`, { amount: quantity(balance[name], unit), date: date(expiresOn) })}
    </small>`;
  const free = pending > 0 && t("balance.available", { amount: available });
  return html`<div class="balance">
    <h4 class="capital">${type}</h4>
    <p><b>${number(remaining)}</b> ${t(`balance.${unit}Left`, { count: remaining })}</p>
    <${Meter} whole=${Math.max(remaining, pending) + (taken ?? 0)} parts=${[[available, "teal"], [pending, "amber"]]} />
    <small>${joined(...["opening", "earned", "taken", "pending"].map(part), free)}</small>
    ${lapse("expiring")}${lapse("expired")}
  </div>`;
}

const Request = (request) =>
  html`<li>
    <div>
      <p class="capital">${joined(request.name, request.type, leaveLength(request))}</p>
      <small>${joined(leaveDates(request), request.comment)}</small>
    </div>
    <${Status} status=${request.status} />
  </li>`;
