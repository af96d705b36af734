// Drop files, see what would change, then import. A preview stores nothing.

import { api, url } from "../api.js";
import { useAction } from "../hooks.js";
import { Check } from "../parts/controls.js";
import { Icon } from "../parts/icon.js";
import { t } from "../texts/index.js";
import { html, useState } from "../view.js";
import { Report } from "./report.js";

export function Importing({ hint, limit, holdsDemo, onImported }) {
  const [entries, setEntries] = useState([]); // each { file } with a `report` or an `error` once read
  const [replaceDemo, setReplaceDemo] = useState(false);
  const update = (file, outcome) =>
    setEntries((all) => all.map((entry) => (entry.file === file ? { file, ...outcome } : entry)));

  async function upload(file, dryRun, replacing) {
    if (file.size > limit) throw new Error(t("importing.tooLarge", { limit: Math.round(limit / 2 ** 20) }));
    const address = url`admin/imports?name=${file.name}&dryRun=${dryRun}&replaceDemo=${replacing}`;
    return api(address, { method: "POST", body: file });
  }
  // One file at a time, since the server runs one import at a time.
  const send = useAction(async (files, dryRun, replacing = replaceDemo) => {
    files.forEach((file) => update(file, {}));
    for (const file of files) {
      await upload(file, dryRun, replacing).then(
        (report) => update(file, { report }),
        (error) => update(file, { error }),
      );
    }
    if (!dryRun) onImported();
  });

  const staged = entries.filter(({ report }) => report?.dryRun !== false);
  const ready = staged.filter(({ report }) => report).map(({ file }) => file);
  function add(files) {
    if (send.busy || !files.length) return;
    const others = staged.filter(({ file }) => !files.some(({ name }) => name === file.name));
    setEntries([...others, ...files.map((file) => ({ file }))]);
    send.run(files, true);
  }
  function replace(wanted) {
    setReplaceDemo(wanted);
    send.run(staged.map(({ file }) => file), true, wanted);
  }
  const remove = (file) => setEntries(entries.filter((entry) => entry.file !== file));

  return html`<${DropZone} hint=${hint} disabled=${send.busy} onFiles=${add} />
    ${holdsDemo &&
    html`<${Check} label=${t("importing.replaceDemo")} checked=${replaceDemo} disabled=${send.busy} onChange=${replace} />`}
    ${entries.map(
      (entry) => html`<${Report} key=${entry.file} ...${entry} onRemove=${!send.busy && (() => remove(entry.file))} />`,
    )}
    ${ready.length > 0 &&
    html`<div class="spread">
      <p class="hint">${t(ready.length > 1 ? "importing.eachAlone" : "importing.nothingYet")}</p>
      <button class="button primary" disabled=${send.busy} onClick=${() => send.run(ready, false)}>
        ${t("importing.go", { count: ready.length })}
      </button>
    </div>`}`;
}

function DropZone({ hint, disabled, onFiles }) {
  const [over, setOver] = useState(false);
  function onDragOver(event) {
    event.preventDefault();
    setOver(true);
  }
  function onDrop(event) {
    event.preventDefault();
    setOver(false);
    onFiles([...event.dataTransfer.files]);
  }
  function onChange({ target }) {
    onFiles([...target.files]);
    target.value = ""; // so that the same file, corrected, can be chosen again
  }
  return html`<label class="drop ${over ? "over" : ""}" ...${{ onDragOver, onDrop }} onDragLeave=${() => setOver(false)}>
    <input class="unseen" type="file" multiple disabled=${disabled} onChange=${onChange} />
    <span class="emblem"><${Icon} name="upload" /></span>
    <b>${t("importing.drop")}</b>
    <small>${hint}</small>
  </label>`;
}
