import { api } from "../api.js";
import { useAction } from "../hooks.js";
import { Choice } from "../parts/controls.js";
import { Avatar } from "../parts/figures.js";
import { Icon, IconButton, Logo } from "../parts/icon.js";
import { Failure } from "../parts/states.js";
import { go } from "../route.js";
import { t } from "../texts/index.js";
import { html } from "../view.js";
import { nameOf } from "./account.js";
import { History } from "./history.js";

const HOMES = { employee: "/", manager: "/inbox", admin: "/admin" };

/** `waiting` is the inbox's count, or null for someone who has no inbox. */
export function Sidebar({ me, route, history, waiting, onSwitch, onAccount, onClose }) {
  const link = (view, icon, label, count) =>
    html`<a class="nav-link" href="#/${view}" aria-current=${route.view === view ? "page" : null}>
      <${Icon} name=${icon} />${label}
      ${count > 0 && html`<span class="count">${count}</span>`}
    </a>`;
  const afterLink = (event) => onClose && event.target.closest("a") && onClose();
  return html`<nav class="sidebar" aria-label=${t("nav.menu")} onClick=${afterLink}>
    <div class="brand">
      <${Logo} /><b>${me.company || "staffdesk"}</b>
      ${onClose && html`<${IconButton} icon="close" label=${t("common.close")} onClick=${onClose} />`}
    </div>
    ${link("", "plus", t("nav.new"))}
    ${waiting !== null && link("inbox", "inbox", t("inbox.title"), waiting)}
    ${me.isAdmin && link("admin", "chart", t("admin.title"))}
    <${History} history=${history} current=${route.view === "c" && route.id} />
    ${me.demo && html`<${DemoSwitch} me=${me} onSwitch=${onSwitch} />`}
    <button class="person account" onClick=${onAccount}>
      <${Avatar} name=${nameOf(me)} />
      <span><b>${nameOf(me)}</b><small>${me.title || me.department}</small></span>
      <${Icon} name="settings" /><span class="unseen">${t("account.title")}</span>
    </button>
  </nav>`;
}

function DemoSwitch({ me, onSwitch }) {
  const action = useAction(async (role) => {
    const person = await api("auth/demo", { json: { role } });
    go(HOMES[role], { replace: true });
    onSwitch(person);
  });
  return html`<div class="demo">
    <small>${t("demo.title")}</small>
    <${Choice}
      label=${t("demo.title")} value=${me.demo.find(({ id }) => id === me.id)?.role}
      options=${me.demo.map(({ role }) => [role, t(`demo.${role}`)])} onChange=${action.run}
    />
    <${Failure} error=${action.error} />
  </div>`;
}
