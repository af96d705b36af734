// Reading from the server and acting on it, with their waiting and their failures.

import { api } from "./api.js";
import { preferences } from "./preferences.js";
import { useEffect, useRef, useState } from "./view.js";

/** What `path` holds. The last data stays while more is on its way; a null path reads nothing. */
export function useResource(path, read = api) {
  const [state, setState] = useState({});
  const [version, setVersion] = useState(0);
  const newest = useRef(0); // a slow answer must not overwrite a later one
  useEffect(() => {
    if (!path) return;
    const mine = ++newest.current;
    const wanted = () => mine === newest.current;
    read(path).then(
      (data) => wanted() && setState({ data }),
      (error) => wanted() && setState(({ data }) => ({ data, error })),
    );
  }, [path, version, preferences.language]);
  function set(data) {
    newest.current++;
    setState({ data });
  }
  return { ...state, set, reload: () => setVersion((n) => n + 1) };
}

/** A list that grows by pages. Reloading it reads as many as are shown. */
export function usePages(path) {
  const shown = useRef({}).current;
  if (shown.path !== path) Object.assign(shown, { path, pages: 1 });
  const resource = useResource(path, async () => {
    let list = await api(path);
    for (let pages = 1; pages < shown.pages && list.hasMore; pages++) {
      const next = await api(`${path}&cursor=${list.nextCursor}`);
      list = { ...next, records: [...list.records, ...next.records] };
    }
    return list;
  });
  const more = useAction(async () => {
    const next = await api(`${path}&cursor=${resource.data.nextCursor}`);
    if (shown.path !== path) return;
    shown.pages++;
    resource.set({ ...next, records: [...resource.data.records, ...next.records] });
  });
  return { ...resource, more };
}

/** Calls `refresh` every few `seconds` while the page is in view, and on coming back to it. */
export function useRefresh(refresh, seconds) {
  useEffect(() => {
    if (!seconds) return;
    const ifSeen = () => document.hidden || refresh();
    const timer = setInterval(ifSeen, seconds * 1000);
    document.addEventListener("visibilitychange", ifSeen);
    return () => {
      clearInterval(timer);
      document.removeEventListener("visibilitychange", ifSeen);
    };
  }, [seconds]);
}

/** `run` does `work` and keeps its error, for a button or a form. */
export function useAction(work) {
  const [state, setState] = useState({});
  async function run(...given) {
    setState({ busy: true });
    try {
      await work(...given);
      setState({});
    } catch (error) {
      setState({ error });
    }
  }
  function submit(event) {
    event.preventDefault();
    if (!state.busy) run(Object.fromEntries(new FormData(event.currentTarget)));
  }
  return { ...state, run, submit };
}

/** `value`, once typing has paused. */
export function useSettled(value) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), 250);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

/** `read()`, again whenever `target` fires `event`. */
export function useWatched(target, event, read) {
  const [value, setValue] = useState(read);
  useEffect(() => {
    const update = () => setValue(read());
    update();
    target.addEventListener(event, update);
    return () => target.removeEventListener(event, update);
  }, []);
  return value;
}
