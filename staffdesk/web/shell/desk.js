// Everything after signing in: the sidebar, and the view that the address names.

import { Admin } from "../admin/admin.js";
import { Chat } from "../chat/chat.js";
import { useRefresh, useResource, useWatched } from "../hooks.js";
import { Inbox } from "../leave/inbox.js";
import { LinkedDraft } from "../leave/linked-draft.js";
import { Dialog } from "../parts/dialog.js";
import { IconButton } from "../parts/icon.js";
import { returnToPlace, useRoute } from "../route.js";
import { t } from "../texts/index.js";
import { html, useEffect, useState } from "../view.js";
import { Account } from "./account.js";
import { useHistory } from "./history.js";
import { Sidebar } from "./sidebar.js";

const WIDE = matchMedia("(min-width: 56rem)");

export function Desk({ me, onSwitch, onLeave }) {
  const route = useRoute();
  const wide = useWatched(WIDE, "change", () => WIDE.matches);
  const [open, setOpen] = useState(null);
  const history = useHistory();
  const approves = me.isManager || me.isAdmin;
  const inbox = useResource(approves && "assistant/approvals");
  const waiting = approves ? (inbox.data?.records.length ?? 0) : null;
  useRefresh(inbox.reload, approves && 60);
  useEffect(returnToPlace, []);

  const close = (what) => () => setOpen((now) => (now === what ? null : now));
  const sidebar = html`<${Sidebar}
    ...${{ me, route, history, waiting, onSwitch }}
    onAccount=${() => setOpen("account")} onClose=${!wide && close("sidebar")}
  />`;
  const menu =
    !wide &&
    html`<${IconButton}
      class="icon-button ${waiting ? "marked" : ""}" icon="menu" label=${t("nav.menu")}
      onClick=${() => setOpen("sidebar")}
    />`;

  function view({ view, id }) {
    if (view === "inbox" && approves) return html`<${Inbox} menu=${menu} inbox=${inbox} />`;
    if (view === "admin" && me.isAdmin) return html`<${Admin} menu=${menu} me=${me} tab=${id} />`;
    if (view === "actions" && id) return html`<${LinkedDraft} key=${id} menu=${menu} id=${id} />`;
    return html`<${Chat} ...${{ menu, me, history }} id=${view === "c" ? id : null} />`;
  }

  const skip = () => (document.querySelector("main textarea") ?? document.querySelector("main")).focus();
  return html`<div class="desk">
    ${wide && html`<button class="button skip" onClick=${skip}>${t("nav.skip")}</button>${sidebar}`}
    ${view(route)}
    ${!wide && open === "sidebar" &&
    html`<${Dialog} kind="drawer" title=${t("nav.menu")} onClose=${close("sidebar")}>${sidebar}<//>`}
    ${open === "account" && html`<${Account} me=${me} onLeave=${onLeave} onClose=${close("account")} />`}
  </div>`;
}
