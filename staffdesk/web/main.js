// Who is here decides what is shown: an invitation, the way in, or the desk.

import { api, onSignedOut } from "./api.js";
import { setTimeZone } from "./format.js";
import { useRefresh } from "./hooks.js";
import { Failure, Loading } from "./parts/states.js";
import { usePreferences } from "./preferences.js";
import { go, useFragment } from "./route.js";
import { Desk } from "./shell/desk.js";
import { Invitation, SignIn } from "./shell/sign-in.js";
import { html, render, useEffect, useState } from "./view.js";

function App() {
  usePreferences();
  const [me, setMe] = useState(); // undefined until known; null when signed out
  const [error, setError] = useState(null);
  const arrival = useFragment();

  function enter(person) {
    setTimeZone(person.timeZone);
    setMe(person);
  }
  function identify() {
    setError(null);
    api("assistant/me").then(enter, (failure) =>
      failure.status !== 401 && setError(failure),
    );
  }
  function leave() {
    sessionStorage.clear();
    go("/", { replace: true });
    setMe(null);
  }
  useEffect(() => {
    onSignedOut(() => setMe(null));
    identify();
  }, []);
  useRefresh(identify, me && 300); // another tab may have signed out, or in as someone else

  if (arrival.invite) {
    const join = (person) => {
      enter(person);
      arrival.forget();
    };
    return html`<${Invitation} code=${arrival.invite} onEnter=${join} onBack=${arrival.forget} />`;
  }
  if (me) return html`<${Desk} key=${me.id} me=${me} onSwitch=${enter} onLeave=${leave} />`;
  if (me === null) return html`<${SignIn} ssoError=${arrival.error} onEnter=${enter} />`;
  return html`<main class="gate">
    ${error ? html`<${Failure} error=${error} onRetry=${identify} />` : html`<${Loading} />`}
  </main>`;
}

render(html`<${App} />`, document.getElementById("app"));
