// Language and theme: the browser's, until the reader chooses.

import { useLayoutEffect, useState } from "./view.js";

const dark = matchMedia("(prefers-color-scheme: dark)");
const chinese = (localStorage.getItem("language") ?? navigator.language).startsWith("zh");
let redraw = () => {};

export const preferences = {
  language: chinese ? "zh" : "en",
  theme: localStorage.getItem("theme") ?? "system",
};

export function prefer(name, value) {
  preferences[name] = value;
  localStorage.setItem(name, value);
  redraw();
}

/** For the root component, which is then drawn again whenever a preference changes. */
export function usePreferences() {
  const [, setVersion] = useState(0);
  redraw = dark.onchange = () => setVersion((n) => n + 1);
  useLayoutEffect(() => {
    const { language, theme } = preferences;
    const root = document.documentElement;
    root.lang = language === "zh" ? "zh-CN" : "en";
    root.dataset.theme = theme === "system" ? (dark.matches ? "dark" : "light") : theme;
  });
}
