// Records that an import could not tie to anyone for certain. The admin says whose they are.

import { api } from "../api.js";
import { joined } from "../format.js";
import { useResource } from "../hooks.js";
import { FormDialog } from "../parts/dialog.js";
import { Failure } from "../parts/states.js";
import { named, t } from "../texts/index.js";
import { html, useState } from "../view.js";
import { PersonPicker } from "./person-picker.js";
import { Section } from "./section.js";

const origin = ({ id, department, sources }) =>
  joined(id, department, ...sources.map((source) => named("sources", source)));

export function Unlinked({ onLinked }) {
  const unlinked = useResource("admin/unlinked");
  const [linking, setLinking] = useState(null);
  async function link({ chosen }) {
    await api("admin/links", { json: { record: linking.person.id, person: chosen } });
    unlinked.reload();
    onLinked();
  }
  const records = unlinked.data?.records ?? [];
  const row = (each) =>
    html`<li key=${each.person.id}>
      <div><b>${each.person.name || each.person.id}</b><small>${origin(each.person)}</small></div>
      <button class="button small" onClick=${() => setLinking(each)}>${t("unlinked.link")}</button>
    </li>`;
  return html`<${Failure} error=${unlinked.error} onRetry=${unlinked.reload} />
    ${records.length > 0 &&
    html`<${Section} title=${t("unlinked.title", { count: records.length })} help=${t("unlinked.help")}>
      <ul class="rows boxed capped">${records.map(row)}</ul>
    <//>`}
    ${linking &&
    html`<${FormDialog}
      title=${linking.person.name || linking.person.id} verb=${t("common.save")}
      onSubmit=${link} onClose=${() => setLinking(null)}
    >
      <p class="hint">${origin(linking.person)}</p>
      <${PersonPicker}
        label=${t("unlinked.whose")} except=${linking.person.id}
        offered=${[...linking.candidates, { id: linking.person.id, name: t("unlinked.own") }]}
      />
    <//>`}`;
}
