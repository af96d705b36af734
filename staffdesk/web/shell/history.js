// The list of one's conversations: search, resume, rename, delete.

import { api, url } from "../api.js";
import { usePages, useSettled } from "../hooks.js";
import { Field, Search } from "../parts/controls.js";
import { FormDialog } from "../parts/dialog.js";
import { IconButton } from "../parts/icon.js";
import { Loaded, More } from "../parts/states.js";
import { go } from "../route.js";
import { t } from "../texts/index.js";
import { html, useState } from "../view.js";

export function useHistory() {
  const [query, setQuery] = useState("");
  const searched = useSettled(query.trim());
  return { ...usePages(url`assistant/conversations?size=40&q=${searched}`), query, setQuery, searched };
}

function age({ updatedAt }) {
  const days = (new Date().setHours(0, 0, 0, 0) - new Date(updatedAt)) / 86_400_000;
  return days <= 0 ? "today" : days <= 1 ? "yesterday" : days <= 7 ? "week" : "earlier";
}

export function History({ history, current }) {
  const [editing, setEditing] = useState({});
  const { verb, id, title } = editing;
  const close = () => setEditing({});
  async function rename(json) {
    await api(url`assistant/conversations/${id}`, { method: "PATCH", json });
    history.reload();
  }
  async function remove() {
    await api(url`assistant/conversations/${id}`, { method: "DELETE" });
    if (id === current) go("/", { replace: true });
    history.reload();
  }

  const row = (each) =>
    html`<li key=${each.id} class=${each.id === current ? "current" : ""}>
      <a href="#/c/${each.id}" aria-current=${each.id === current ? "page" : null}>${each.title}</a>
      <${IconButton}
        icon="edit" label=${t("history.renameOne", each)}
        onClick=${() => setEditing({ ...each, verb: "rename" })}
      />
      <${IconButton}
        icon="trash" label=${t("history.deleteOne", each)}
        onClick=${() => setEditing({ ...each, verb: "delete" })}
      />
    </li>`;
  const groups = ({ records }) =>
    records.length
      ? [...new Set(records.map(age))].map(
          (group) =>
            html`<h2 key=${`${group}-heading`}>${t(`history.${group}`)}</h2>
              <ul key=${group}>${records.filter((each) => age(each) === group).map(row)}</ul>`,
        )
      : html`<p class="hint">${t(history.searched ? "history.noMatch" : "history.none")}</p>`;

  return html`<${Search} label=${t("history.search")} value=${history.query} onChange=${history.setQuery} />
    <div class="history">
      <${Loaded} resource=${history}>${groups}<//>
      <${More} pages=${history} />
    </div>
    ${verb === "rename" &&
    html`<${FormDialog} title=${t("history.rename")} verb=${t("common.save")} onSubmit=${rename} onClose=${close}>
      <${Field}
        label=${t("history.name")} name="title" defaultValue=${title} maxlength="200"
        pattern=".*\\S.*" required autofocus onFocus=${(event) => event.target.select()}
      />
    <//>`}
    ${verb === "delete" &&
    html`<${FormDialog} danger title=${t("history.delete")} verb=${t("common.delete")} onSubmit=${remove} onClose=${close}>
      <p>${t("history.deleteWarning", { title })}</p>
    <//>`}`;
}
