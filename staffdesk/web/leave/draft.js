// A leave draft: what confirming would file, the two buttons, and afterwards what became of it.

import { api, url } from "../api.js";
import { joined, leaveDates, leaveLength, moment, quantity } from "../format.js";
import { useAction, useRefresh, useResource } from "../hooks.js";
import { Status, Terms } from "../parts/figures.js";
import { Icon } from "../parts/icon.js";
import { Failure } from "../parts/states.js";
import { t } from "../texts/index.js";
import { html, useRef } from "../view.js";

function standing({ kind, status, requestStatus }) {
  if (status === "cancelled") return "discarded";
  return status === "confirmed" ? (kind === "leave_cancel" ? "cancelled" : requestStatus) : status;
}

/** `shown` is the draft as it was made. Its status is old, so none is shown until it is read again. */
export function Draft({ shown }) {
  const path = url`assistant/actions/${shown.id}`;
  const current = useResource(path);
  const outcome = useRef();
  const draft = current.data ?? shown;
  const status = current.data && standing(current.data);
  useRefresh(current.reload, ["open", "pending"].includes(status) && 30);
  const settle = useAction(async (verb) => {
    try {
      current.set(await api(`${path}/${verb}`, { method: "POST" }));
      outcome.current.focus(); // the button that had the focus is about to go
    } catch (error) {
      current.reload(); // it may have been settled in another tab, or have expired
      throw error;
    }
  });

  const after = (draft.byYear ?? [draft]).map(({ year, balanceAfter }) => [
    year ? t("draft.afterIn", { year: String(year) }) : t("draft.after"),
    balanceAfter !== undefined && quantity(balanceAfter, draft.balanceUnit),
  ]);
  const words = { approver: draft.approver, time: moment(draft.expiresAt) };
  return html`<section class="card draft">
    <div class="card-head">
      <span class="emblem"><${Icon} name="edit" /></span>
      <div>
        <h3>${t(`draft.${draft.kind}`)}</h3>
        <small class="capital">${joined(draft.type, draft.requestId)}</small>
      </div>
      ${status && html`<${Status} status=${status} />`}
    </div>
    <div class="card-body">
      <${Terms}
        rows=${[
          [t("leave.dates"), leaveDates(draft)],
          [t("leave.length"), leaveLength(draft)],
          ...(["discarded", "expired", "rejected", "cancelled"].includes(status) ? [] : after),
          [t("leave.reason"), draft.reason],
          [t("draft.approver"), draft.approver],
          [t("leave.comment"), draft.comment],
        ]}
      />
      ${draft.note && html`<p class="notice">${draft.note}</p>`}
      <${Failure} error=${settle.error ?? current.error} onRetry=${!settle.error && current.reload} />
    </div>
    <div class="card-foot spread">
      <p ref=${outcome} tabindex="-1" role="status">${status && t(`draft.${status}`, words)}</p>
      ${status === "open" &&
      html`<div class="buttons">
        <button class="button" disabled=${settle.busy} onClick=${() => settle.run("cancel")}>
          ${t("common.cancel")}
        </button>
        <button class="button primary" disabled=${settle.busy} onClick=${() => settle.run("confirm")}>
          ${t("draft.confirm")}
        </button>
      </div>`}
    </div>
  </section>`;
}
