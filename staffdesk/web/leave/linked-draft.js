// A draft that was made in another client, opened by its link. Opening it confirms nothing.

import { url } from "../api.js";
import { useResource } from "../hooks.js";
import { Loaded } from "../parts/states.js";
import { Page, Screen } from "../shell/screen.js";
import { t } from "../texts/index.js";
import { html } from "../view.js";
import { Draft } from "./draft.js";

export function LinkedDraft({ menu, id }) {
  const draft = useResource(url`assistant/actions/${id}`);
  return html`<${Screen} title=${t("draft.review")} menu=${menu}>
    <${Page}>
      <h2 class="unseen">${t("draft.review")}</h2>
      <${Loaded} resource=${draft}>${(shown) => html`<${Draft} shown=${shown} />`}<//>
    <//>
  <//>`;
}
