import { Cards } from "../cards/cards.js";
import { joined, moment } from "../format.js";
import { CopyButton } from "../parts/controls.js";
import { IconButton } from "../parts/icon.js";
import { Markdown } from "../parts/markdown.js";
import { preferences } from "../preferences.js";
import { t } from "../texts/index.js";
import { html, useMemo } from "../view.js";

/** Drawn once: a token that arrives redraws only the answer that it belongs to. */
export const Message = ({ message, onAgain }) =>
  useMemo(
    () => (message.role === "USER" ? question(message) : answer(message, onAgain)),
    [message, Boolean(onAgain), preferences.language],
  );

const question = ({ content, excluded }) =>
  html`<article class="message question">
    <h2 class="unseen">${t("chat.you")}</h2>
    <p>${content}</p>
    ${excluded && html`<small>${t("chat.excluded")}</small>`}
  </article>`;

const answer = ({ id, content, tools, status, createdAt }, onAgain) =>
  html`<article class="message answer" aria-busy=${!id}>
    <h2 class="unseen">${t("chat.assistant")}</h2>
    <${Cards} tools=${tools} />
    ${content && html`<${Markdown} text=${content} />`}
    ${id &&
    html`<div class="message-tools">
      ${content && html`<${CopyButton} text=${content} />`}
      ${onAgain && html`<${IconButton} icon="retry" label=${t("chat.again")} onClick=${onAgain} />`}
      <small>${joined(status !== "complete" && t(`chat.${status}`), moment(createdAt))}</small>
    </div>`}
  </article>`;
