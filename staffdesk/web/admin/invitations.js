// Invitation links that were just made. The server cannot show them a second time.

import { joined, moment } from "../format.js";
import { CopyButton } from "../parts/controls.js";
import { Dialog } from "../parts/dialog.js";
import { Icon } from "../parts/icon.js";
import { t } from "../texts/index.js";
import { html, useEffect, useMemo } from "../view.js";

const LISTED = 100; // the file has them all

export function Invitations({ records, skipped, csv, onClose }) {
  const file = useMemo(() => URL.createObjectURL(new Blob([csv], { type: "text/csv" })), [csv]);
  useEffect(() => () => URL.revokeObjectURL(file), [file]);
  const row = (person) =>
    html`<li>
      <div><b>${joined(person.name, person.department)}</b><small class="link">${person.link}</small></div>
      <${CopyButton} text=${person.link} label=${t("invitations.copy", person)} />
    </li>`;
  return html`<${Dialog} keep title=${t("invitations.title")} onClose=${onClose}>
    ${records.length
      ? html`<p class="notice warn">${t("invitations.once", { time: moment(records[0].expiresAt) })}</p>
          <a class="button primary" href=${file} download="invitations.csv">
            <${Icon} name="download" />${t("invitations.download", { count: records.length })}
          </a>
          <ul class="rows boxed capped">${records.slice(0, LISTED).map(row)}</ul>
          ${records.length > LISTED && html`<p class="hint">${t("cards.notShown", { count: records.length - LISTED })}</p>`}`
      : html`<p>${t("invitations.none")}</p>`}
    ${skipped.length > 0 && html`<p class="hint">${t("invitations.skipped", { count: skipped.length })}</p>`}
  <//>`;
}
