// Preact with tagged templates, so that there is nothing to build.

import { h } from "preact";
import htm from "./vendor/htm/htm.mjs";

export { h, render } from "preact";
export * from "./vendor/preact/hooks.mjs";
export const html = htm.bind(h);
