// Looks up the page's words. "one|many" is chosen by `count`; {name} is filled in.

import { preferences } from "../preferences.js";
import en from "./en.js";
import zh from "./zh.js";

export const locale = () => (preferences.language === "zh" ? "zh-CN" : "en-GB");

function lookUp(key) {
  const [area, name] = key.split(/\.(.*)/);
  const words = { en, zh }[preferences.language][area];
  return Object.hasOwn(words, name) ? words[name] : undefined;
}

export function t(key, values = {}) {
  const forms = (lookUp(key) ?? key).split("|");
  return forms.at(values.count === 1 ? 0 : -1).replace(/\{(\w+)\}/g, (_, name) => {
    const value = values[name];
    if (typeof value !== "number") return value;
    return value.toLocaleString(locale(), { maximumFractionDigits: 4 });
  });
}

/** For names that the server may add to: one with no wording is shown as it came. */
export const named = (area, name) => lookUp(`${area}.${name}`) ?? name;
