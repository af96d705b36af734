// Who is on record, their roles and managers, and whether they can sign in.

import { api, url } from "../api.js";
import { joined } from "../format.js";
import { useAction, usePages, useSettled } from "../hooks.js";
import { Check, Search } from "../parts/controls.js";
import { FormDialog } from "../parts/dialog.js";
import { Avatar, Status } from "../parts/figures.js";
import { IconButton } from "../parts/icon.js";
import { Failure, Loaded, More, withCommands } from "../parts/states.js";
import { t } from "../texts/index.js";
import { html, useState } from "../view.js";
import { Invitations } from "./invitations.js";
import { PersonPicker } from "./person-picker.js";
import { Section } from "./section.js";
import { Unlinked } from "./unlinked.js";

export function People({ me, overview: { canInvite } }) {
  const [query, setQuery] = useState("");
  const [leavers, setLeavers] = useState(false);
  const [editing, setEditing] = useState(null);
  const [invitations, setInvitations] = useState(null);
  const people = usePages(url`admin/people?q=${useSettled(query.trim())}&leavers=${leavers}`);
  const invite = useAction(async (json) => {
    setInvitations(await api("admin/invitations", { json }));
    people.reload();
  });

  const row = (person) =>
    html`<li key=${person.id} class="person staff">
      <${Avatar} name=${person.name || person.id} />
      <div>
        <b>${joined(person.name || person.id, person.alias)}</b>
        <small>
          ${joined(
            person.employeeNo, person.department, person.title,
            person.managerName && t("cards.reportsTo", { name: person.managerName }),
          )}
        </small>
      </div>
      <div class="buttons">
        ${person.isAdmin && html`<span class="badge info">${t("demo.admin")}</span>`}
        ${person.isManager && html`<span class="badge">${t("demo.manager")}</span>`}
        ${!person.active && html`<${Status} status="left" />`}
        ${person.active && person.access !== "none" && html`<${Status} status=${person.access} />`}
        ${canInvite && person.active && person.access !== "joined" &&
        html`<button
          class="button small" disabled=${invite.busy} aria-label=${t("people.inviteOne", person)}
          onClick=${() => invite.run({ people: [person.id] })}
        >
          ${t(person.access === "invited" ? "people.inviteAgain" : "people.invite")}
        </button>`}
      </div>
      <${IconButton} icon="edit" label=${t("people.edit", person)} onClick=${() => setEditing(person)} />
    </li>`;

  const inviteAll =
    canInvite &&
    html`<button class="button primary" disabled=${invite.busy} onClick=${() => invite.run({})}>
      ${t("people.inviteAll")}
    </button>`;
  return html`<${Unlinked} onLinked=${people.reload} />
    <${Section} title=${t("admin.people")} help=${t(canInvite ? "people.help" : "people.helpSso")} tools=${inviteAll}>
      <div class="spread">
        <${Search} label=${t("people.search")} value=${query} onChange=${setQuery} />
        <${Check} label=${t("people.leavers")} checked=${leavers} onChange=${setLeavers} />
      </div>
      <${Failure} error=${invite.error} />
      <${Loaded} resource=${people}>
        ${({ records, total }) =>
          html`<p class="hint" role="status">${t("people.count", { count: total })}</p>
            <ul class="rows boxed">${records.map(row)}</ul>`}
      <//>
      <${More} pages=${people} />
      ${canInvite && html`<p class="hint">${withCommands(t("people.reset"))}</p>`}
    <//>
    ${editing && html`<${Roles} me=${me} person=${editing} onSaved=${people.reload} onClose=${() => setEditing(null)} />`}
    ${invitations && html`<${Invitations} ...${invitations} onClose=${() => setInvitations(null)} />`}`;
}

function Roles({ me, person, onSaved, onClose }) {
  const [isAdmin, setAdmin] = useState(person.isAdmin);
  async function save({ chosen }) {
    const managerId = chosen || null;
    const json = {
      ...(isAdmin !== person.isAdmin && { isAdmin }),
      ...(managerId !== person.managerId && { managerId }),
    };
    await api(url`admin/people/${person.id}`, { method: "PATCH", json });
    onSaved();
  }
  const manager = person.managerId && { id: person.managerId, name: person.managerName };
  return html`<${FormDialog} title=${person.name || person.id} verb=${t("common.save")} onSubmit=${save} onClose=${onClose}>
    <${Check} label=${t("people.isAdmin")} checked=${isAdmin} disabled=${person.id === me.id} onChange=${setAdmin} />
    <${PersonPicker}
      label=${t("people.manager")} except=${person.id} initial=${person.managerId ?? ""}
      offered=${[manager, { id: "", name: t("people.noManager") }].filter(Boolean)}
    />
  <//>`;
}
