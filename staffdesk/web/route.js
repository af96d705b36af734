// Where the reader is lives in the fragment: #/c/ID, #/actions/ID, #/inbox, #/admin/TAB.

import { useWatched } from "./hooks.js";
import { useLayoutEffect, useState } from "./view.js";

const useHash = () => useWatched(window, "hashchange", () => location.hash.slice(1));

export function go(path, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", `#${path}`);
  dispatchEvent(new Event("hashchange"));
}

export function useRoute() {
  const [, view = "", id = null] = useHash().split("/");
  return { view, id };
}

/** What a link brought (#invite=…, #error=…), taken out of the address bar and the history. */
export function useFragment() {
  const hash = useHash();
  const [brought, setBrought] = useState({});
  useLayoutEffect(() => {
    if (!/^(invite|error)=/.test(hash)) return;
    setBrought(Object.fromEntries(new URLSearchParams(hash)));
    go("/", { replace: true });
  }, [hash]);
  return { ...brought, forget: () => setBrought({}) };
}

/** Single sign-on leaves the page and comes back to its top, so the place is noted first. */
export function keepPlace() {
  sessionStorage.setItem("place", location.hash.slice(1));
}

export function returnToPlace() {
  const place = sessionStorage.getItem("place");
  sessionStorage.removeItem("place");
  if (place) go(place, { replace: true });
}
