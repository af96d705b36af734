import { joined } from "../format.js";
import { t } from "../texts/index.js";
import { html } from "../view.js";
import { Card } from "./card.js";

// The tool's note for an empty search is advice to the model, so the page words that itself.
export const Policy = ({ result: { passages, source, dataThrough } }) =>
  html`<${Card} icon="book" title=${t("tools.search_policy")} result=${{ source, dataThrough }}>
    ${() =>
      passages.length
        ? html`<ul class="rows">${passages.map(Passage)}</ul>`
        : html`<p class="hint">${t("cards.noPassage")}</p>`}
  <//>`;

const Passage = ({ document, section, page, text }, rank) =>
  html`<li>
    <details open=${rank === 0}>
      <summary>${joined(document, section, page && t("cards.page", { page }))}</summary>
      <blockquote class="quote lines">${text}</blockquote>
    </details>
  </li>`;
