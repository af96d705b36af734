// Bringing records in, how recent they are, and the spreadsheets to take away.

import { url } from "../api.js";
import { date, moment, month } from "../format.js";
import { Table } from "../parts/figures.js";
import { Icon } from "../parts/icon.js";
import { preferences } from "../preferences.js";
import { named, t } from "../texts/index.js";
import { html } from "../view.js";
import { Importing } from "./importing.js";
import { Section } from "./section.js";

const Download = ({ href, children }) =>
  html`<a class="button" href=${href} download><${Icon} name="download" />${children}</a>`;

export function Records({ me, overview, onChange }) {
  const { language } = preferences;
  const reach = ({ kind, reaches }) => (reaches ? (kind === "pay" ? month : date)(reaches) : "–");
  const imported = ({ importedAt, file }) =>
    importedAt ? html`${moment(importedAt)}<small>${file}</small>` : html`<small>${t("records.never")}</small>`;
  return html`<${Section} title=${t("importing.title")} help=${t("importing.help")}>
      <${Importing}
        hint=${t("importing.kinds")} limit=${overview.maxUploadBytes}
        holdsDemo=${overview.holdsDemo && !me.demo} onImported=${onChange}
      />
    <//>
    <${Section} title=${t("records.freshness")} help=${t("records.freshnessHelp")}>
      <div class="boxed">
        <${Table}
          label=${t("records.freshness")} rows=${overview.freshness}
          columns=${[
            [t("records.kind"), ({ kind }) => named("kinds", kind), "words"],
            [t("records.reaches"), reach],
            [t("records.imported"), imported, "wrap"],
          ]}
        />
      </div>
    <//>
    <${Section} title=${t("records.templates")} help=${t("records.templatesHelp")}>
      <div class="buttons">
        ${overview.templates.map(
          (kind) =>
            html`<${Download} href=${url`admin/templates/${kind}?language=${language}`}>
              ${named("sources", kind)}
            <//>`,
        )}
      </div>
    <//>
    <${Section} title=${t("records.export")} help=${t("records.exportHelp")}>
      <div class="buttons">
        <${Download} href=${url`admin/leave.xlsx?language=${language}`}>${t("records.exportLeave")}<//>
      </div>
    <//>`;
}
