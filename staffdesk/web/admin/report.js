// What importing one file would do, or did.

import { joined, number } from "../format.js";
import { Figures, Table } from "../parts/figures.js";
import { Icon, IconButton } from "../parts/icon.js";
import { Failure, Loading } from "../parts/states.js";
import { named, t } from "../texts/index.js";
import { html, useState } from "../view.js";

const SKIPPED_AT_ONCE = 200;

export function Report({ file, report, error, onRemove }) {
  const [state, tone] = error ? ["refused", "bad"] : report?.dryRun ? ["preview", "info"] : ["done", "good"];
  return html`<section class="card">
    <div class="card-head">
      <span class="emblem"><${Icon} name="file" /></span>
      <div>
        <h3>${file.name}</h3>
        <small class="buttons" role="status">
          ${(report || error) && html`<span class="badge ${tone}">${t(`importing.${state}`)}</span>`}
          ${report && named("sources", report.layout)}
        </small>
      </div>
      ${onRemove && html`<${IconButton} icon="close" label=${t("importing.remove", file)} onClick=${onRemove} />`}
    </div>
    <div class="card-body">
      <${Failure} error=${error} />
      ${report ? html`<${Changes} ...${report} />` : !error && html`<${Loading} label=${t("importing.reading")} />`}
    </div>
  </section>`;
}

function Changes({ people, records, added, updated, skipped, totals, notes, unlinked, dryRun }) {
  const [shown, setShown] = useState(SKIPPED_AT_ONCE);
  const sums = Object.entries(totals).map(([name, sum]) => `${named("totals", name)} ${number(sum)}`);
  return html`<${Figures}
      rows=${[
        [t("importing.people"), people > 0 && number(people)],
        [t("importing.records"), number(records)],
        [t(dryRun ? "importing.toAdd" : "importing.added"), number(added)],
        [t(dryRun ? "importing.toUpdate" : "importing.updated"), number(updated)],
        [t("importing.skipped"), number(skipped.length)],
      ]}
    />
    ${sums.length > 0 && html`<p class="hint">${t("importing.totals", { totals: joined(...sums) })}</p>`}
    ${notes.map((note) => html`<p class="notice">${note}</p>`)}
    ${unlinked > 0 && html`<p class="notice warn">${t("importing.unlinked", { count: unlinked })}</p>`}
    ${skipped.length > 0 &&
    html`<details open=${skipped.length <= 5}>
      <summary>${t("importing.skippedRows")}</summary>
      <${Table}
        label=${t("importing.skippedRows")} rows=${skipped.slice(0, shown)}
        columns=${[[t("importing.row"), ({ row }) => row, "narrow"], [t("importing.reason"), ({ reason }) => reason, "wrap"]]}
      />
      ${skipped.length > shown &&
      html`<button class="button quiet" onClick=${() => setShown(shown + SKIPPED_AT_ONCE)}>${t("common.more")}</button>`}
    </details>`}`;
}
