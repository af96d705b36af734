// The HR admin's four tabs. None of them reaches anyone's conversation.

import { useResource } from "../hooks.js";
import { Loaded } from "../parts/states.js";
import { Page, Screen } from "../shell/screen.js";
import { t } from "../texts/index.js";
import { html } from "../view.js";
import { People } from "./people.js";
import { Policies } from "./policies.js";
import { Records } from "./records.js";
import { Usage } from "./usage.js";

const TABS = { records: Records, people: People, policies: Policies, usage: Usage };

export function Admin({ menu, me, tab }) {
  const overview = useResource("admin/overview");
  const current = Object.hasOwn(TABS, tab) ? tab : "records";
  return html`<${Screen} title=${t("admin.title")} menu=${menu}>
    <nav class="tabs" aria-label=${t("admin.title")}>
      ${Object.keys(TABS).map(
        (name) =>
          html`<a href="#/admin/${name}" aria-current=${name === current ? "page" : null}>
            ${t(`admin.${name}`)}
          </a>`,
      )}
    </nav>
    <${Page} wide key=${current}>
      <${Loaded} resource=${overview}>
        ${(data) => html`<${TABS[current]} me=${me} overview=${data} onChange=${overview.reload} />`}
      <//>
    <//>
  <//>`;
}
