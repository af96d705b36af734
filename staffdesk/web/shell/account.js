// One's own settings: language, theme, password, and the way out.

import { api } from "../api.js";
import { joined } from "../format.js";
import { useAction } from "../hooks.js";
import { Choice, Field } from "../parts/controls.js";
import { Dialog, FormDialog } from "../parts/dialog.js";
import { Avatar } from "../parts/figures.js";
import { Failure } from "../parts/states.js";
import { prefer, preferences } from "../preferences.js";
import { t } from "../texts/index.js";
import { html, useState } from "../view.js";

const SHORTEST_PASSWORD = 10;

export const nameOf = (me) => (preferences.language === "en" && me.alias) || me.name || me.id;

export const LanguageChoice = () =>
  html`<${Choice}
    label=${t("account.language")} value=${preferences.language}
    options=${[["zh", html`<span lang="zh-CN">中文</span>`], ["en", html`<span lang="en">English</span>`]]}
    onChange=${(language) => prefer("language", language)}
  />`;

export const NewPassword = () =>
  html`<${Field}
      label=${t("account.newPassword")} hint=${t("account.atLeast", { count: SHORTEST_PASSWORD })}
      name="password" type="password" autocomplete="new-password" minlength=${SHORTEST_PASSWORD} required
    />
    <${Field} label=${t("account.repeat")} name="again" type="password" autocomplete="new-password" required />`;

export function newPassword({ password, again }) {
  if (password !== again) throw new Error(t("account.mismatch"));
  return password;
}

export function Account({ me, onLeave, onClose }) {
  const [password, setPassword] = useState("kept");
  const signOut = useAction(async (everywhere) => {
    await api("auth/sign-out", { json: { everywhere } });
    onLeave();
  });
  async function change(fields) {
    const json = { current: fields.current, password: newPassword(fields) };
    await api("auth/password/change", { json });
    setPassword("changed");
  }
  return html`<${Dialog} title=${t("account.title")} onClose=${onClose}>
    <div class="person">
      <${Avatar} name=${nameOf(me)} />
      <div><b>${nameOf(me)}</b><small>${joined(me.employeeNo, me.department, me.title)}</small></div>
    </div>
    <div class="spread">${t("account.language")}<${LanguageChoice} /></div>
    <div class="spread">
      ${t("account.theme")}
      <${Choice}
        label=${t("account.theme")} value=${preferences.theme}
        options=${["system", "light", "dark"].map((theme) => [theme, t(`account.${theme}`)])}
        onChange=${(theme) => prefer("theme", theme)}
      />
    </div>
    ${me.hasPassword &&
    html`<div class="spread">
      <span role="status">${t(password === "changed" ? "account.changed" : "signIn.password")}</span>
      <button class="button" onClick=${() => setPassword("changing")}>${t("account.change")}</button>
    </div>`}
    <${Failure} error=${signOut.error} />
    <div class="buttons end ruled">
      <button class="button quiet" onClick=${() => signOut.run(true)}>${t("account.everywhere")}</button>
      <button class="button" onClick=${() => signOut.run(false)}>${t("account.signOut")}</button>
    </div>
    ${password === "changing" &&
    html`<${FormDialog}
      title=${t("account.change")} verb=${t("common.save")} onSubmit=${change}
      onClose=${() => setPassword((now) => (now === "changing" ? "kept" : now))}
    >
      <${Field}
        label=${t("account.current")} name="current" type="password"
        autocomplete="current-password" required autofocus
      />
      <${NewPassword} />
    <//>`}
  <//>`;
}
