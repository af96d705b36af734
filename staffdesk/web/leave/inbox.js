// The requests that wait for one's decision, each with the balance and who else is off.

import { api, url } from "../api.js";
import { joined, leaveDates, leaveLength, moment, quantity, span } from "../format.js";
import { useAction } from "../hooks.js";
import { once } from "../parts/controls.js";
import { Avatar, Terms } from "../parts/figures.js";
import { Empty, Failure, Loaded } from "../parts/states.js";
import { Page, Screen } from "../shell/screen.js";
import { t } from "../texts/index.js";
import { html, useEffect, useRef, useState } from "../view.js";

export function Inbox({ menu, inbox }) {
  const [done, setDone] = useState("");
  const said = useRef();
  useEffect(inbox.reload, []);
  function decided(request, { status }) {
    setDone(t(`inbox.${status}`, { name: request.employee.name }));
    inbox.reload();
    said.current.focus({ preventScroll: true });
  }
  return html`<${Screen} title=${t("inbox.title")} menu=${menu}>
    <${Page}>
      <p ref=${said} class=${done ? "notice good" : "unseen"} role="status" tabindex="-1">${done}</p>
      <${Loaded} resource=${inbox}>
        ${({ records }) =>
          records.length
            ? html`<h2>${t("inbox.count", { count: records.length })}</h2>
                ${records.map((each) => html`<${Request} key=${each.id} request=${each} onDecided=${decided} />`)}`
            : html`<${Empty} icon="inbox" title=${t("inbox.empty")}>${t("inbox.emptyHelp")}<//>`}
      <//>
    <//>
  <//>`;
}

function Request({ request, onDecided }) {
  const { employee, balance, alsoOff } = request;
  const comment = useRef();
  const decide = useAction(async (decision) => {
    const json = { decision, comment: comment.current.value };
    onDecided(request, await api(url`assistant/approvals/${request.id}`, { json }));
  });
  const amount = (name) => ({ amount: quantity(balance[name], balance.unit) });
  const off = ({ name, start, end, status }) =>
    html`<p>${joined(name, span(start, end), status === "pending" && t("status.pending"))}</p>`;
  return html`<section class="card">
    <div class="card-head">
      <${Avatar} name=${employee.name} />
      <div><h3>${employee.name}</h3><small>${employee.department}</small></div>
      <span class="badge info capital">${request.type}</span>
    </div>
    <div class="card-body">
      <${Terms}
        rows=${[
          [t("leave.dates"), leaveDates(request)],
          [t("leave.length"), leaveLength(request)],
          [t("leave.reason"), request.reason],
          [t("inbox.balance"), balance && t("inbox.left", amount("remaining")), balance && t("inbox.after", amount("available"))],
          [t("inbox.alsoOff"), alsoOff.length ? alsoOff.map(off) : t("inbox.nobody")],
          [t("inbox.filed"), request.filedAt && moment(request.filedAt)],
        ]}
      />
      <${Failure} error=${decide.error} />
    </div>
    <div class="card-foot spread">
      <input ref=${comment} maxlength="500" aria-label=${t("inbox.comment")} placeholder=${t("inbox.comment")} />
      <div class="buttons">
        <button class="button" disabled=${decide.busy} onClick=${once(() => decide.run("reject"))}>
          ${t("inbox.reject")}
        </button>
        <button class="button primary" disabled=${decide.busy} onClick=${once(() => decide.run("approve"))}>
          ${t("inbox.approve")}
        </button>
      </div>
    </div>
  </section>`;
}
