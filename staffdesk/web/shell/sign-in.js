// The views before anyone is signed in.

import { api } from "../api.js";
import { useAction, useResource } from "../hooks.js";
import { Field } from "../parts/controls.js";
import { Logo } from "../parts/icon.js";
import { Failure, Loading } from "../parts/states.js";
import { keepPlace } from "../route.js";
import { t } from "../texts/index.js";
import { html, useEffect, useState } from "../view.js";
import { LanguageChoice, NewPassword, newPassword } from "./account.js";
import { useTitle } from "./screen.js";

const SSO_ERRORS = ["sso_failed", "sso_unknown", "sso_taken"];

function Gate({ title, subtitle, children }) {
  useTitle(title);
  return html`<main class="gate">
    <div class="gate-card stack">
      <div class="gate-head">
        <${Logo} />
        <h1>${title}</h1>
        <p>${subtitle}</p>
      </div>
      ${children}
    </div>
    <${LanguageChoice} />
  </main>`;
}

export function SignIn({ ssoError, onEnter }) {
  const { company, sso, demo } = useResource("auth/options").data ?? {};
  const action = useAction(async (json) => onEnter(await api("auth/password", { json })));
  const refused = SSO_ERRORS.includes(ssoError) && { message: t(`signIn.${ssoError}`) };
  return html`<${Gate} title=${t("signIn.title")} subtitle=${company || t("signIn.subtitle")}>
    <${Failure} error=${action.error ?? refused} />
    ${sso &&
    html`<a class="button primary" href="auth/sso" onClick=${keepPlace}>${t("signIn.sso")}</a>
      <p class="divider">${t("signIn.or")}</p>`}
    <form class="stack" onSubmit=${action.submit}>
      <${Field}
        label=${t("signIn.login")} name="login" autocomplete="username" autocapitalize="none" required
      />
      <${Field}
        label=${t("signIn.password")} name="password" type="password"
        autocomplete="current-password" required
      />
      <button class="button ${sso ? "" : "primary"}" disabled=${action.busy}>
        ${t("signIn.title")}
      </button>
    </form>
    <p class="hint center">${t(demo ? "signIn.demoHelp" : "signIn.help")}</p>
  <//>`;
}

export function Invitation({ code, onEnter, onBack }) {
  const [invited, setInvited] = useState();
  const check = useAction(async () => setInvited(await api("auth/invitation", { json: { code } })));
  const accept = useAction(async (fields) => {
    const json = { code, password: newPassword(fields) };
    onEnter(await api("auth/invitation/accept", { json }));
  });
  useEffect(() => void check.run(), [code]);

  return html`<${Gate} title=${t("signIn.setPassword")} subtitle=${invited && t("signIn.welcome", invited)}>
    ${check.error
      ? html`<${Failure} error=${check.error} onRetry=${check.error.status !== 404 && check.run} />
          <button class="button" onClick=${onBack}>${t("signIn.back")}</button>`
      : !invited
        ? html`<${Loading} />`
        : html`<form class="stack" onSubmit=${accept.submit}>
            <${Field}
              label=${t("signIn.yourLogin")} value=${invited.login} autocomplete="username" readonly
            />
            <${NewPassword} />
            <${Failure} error=${accept.error} />
            <button class="button primary" disabled=${accept.busy}>${t("signIn.accept")}</button>
          </form>`}
  <//>`;
}
