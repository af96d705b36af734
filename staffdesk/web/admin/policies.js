// The documents that answers about the rules are drawn from.

import { api, url } from "../api.js";
import { useResource } from "../hooks.js";
import { FormDialog } from "../parts/dialog.js";
import { Icon, IconButton } from "../parts/icon.js";
import { Loaded } from "../parts/states.js";
import { t } from "../texts/index.js";
import { html, useState } from "../view.js";
import { Importing } from "./importing.js";
import { Section } from "./section.js";

export function Policies({ overview, onChange }) {
  const policies = useResource("admin/policies");
  const [removing, setRemoving] = useState(null);
  function changed() {
    policies.reload();
    onChange();
  }
  async function remove() {
    await api(url`admin/policies?name=${removing.name}`, { method: "DELETE" });
    changed();
  }
  const row = (policy) =>
    html`<li key=${policy.name}>
      <span class="emblem"><${Icon} name="book" /></span>
      <div><b>${policy.name}</b><small>${t("policies.passages", { count: policy.passages })}</small></div>
      <${IconButton} icon="trash" label=${t("importing.remove", policy)} onClick=${() => setRemoving(policy)} />
    </li>`;
  return html`<${Section} title=${t("kinds.policies")} help=${t("policies.help")}>
      <${Loaded} resource=${policies}>
        ${({ records }) =>
          records.length
            ? html`<ul class="rows boxed">${records.map(row)}</ul>`
            : html`<p class="notice">${t("policies.none")}</p>`}
      <//>
      <${Importing} hint=${t("policies.kinds")} limit=${overview.maxUploadBytes} onImported=${changed} />
    <//>
    ${removing &&
    html`<${FormDialog}
      danger title=${t("importing.remove", removing)} verb=${t("common.delete")}
      onSubmit=${remove} onClose=${() => setRemoving(null)}
    >
      <p>${t("policies.removeWarning")}</p>
    <//>`}`;
}
