import { t } from "../texts/index.js";
import { html, useState } from "../view.js";
import { Icon, IconButton } from "./icon.js";

/** Ignores the second half of a double click, which would land on whatever took the button's place. */
export const once = (act) => (event) => event.detail < 2 && act();

export const Field = ({ label, hint, ...input }) =>
  html`<label class="field">
    <span>${label}</span>
    <input ...${input} />
    ${hint && html`<small>${hint}</small>`}
  </label>`;

export const Search = ({ label, value, onChange }) =>
  html`<label class="search">
    <${Icon} name="search" />
    <input
      type="search" maxlength="200" aria-label=${label} placeholder=${label} value=${value}
      onInput=${(event) => onChange(event.target.value)}
      onKeyDown=${(event) => event.key === "Enter" && event.preventDefault()}
    />
  </label>`;

export const Check = ({ label, onChange, ...input }) =>
  html`<label class="check">
    <input type="checkbox" onChange=${(event) => onChange?.(event.target.checked)} ...${input} />
    <span>${label}</span>
  </label>`;

/** One of a few `options`, each `[value, label]`. */
export const Choice = ({ label, options, value, onChange }) =>
  html`<div class="choice" role="group" aria-label=${label}>
    ${options.map(
      ([option, words]) =>
        html`<button type="button" aria-pressed=${option === value} onClick=${() => onChange(option)}>
          ${words}
        </button>`,
    )}
  </div>`;

export function CopyButton({ text, label = t("common.copy") }) {
  const [copied, setCopied] = useState(false);
  // The newer clipboard API is absent over plain HTTP, which is how many intranets are served.
  function copy() {
    const fill = (event) => {
      event.preventDefault();
      event.clipboardData.setData("text/plain", text);
    };
    if (navigator.clipboard) return navigator.clipboard.writeText(text);
    document.addEventListener("copy", fill, { once: true });
    document.execCommand("copy");
  }
  async function onClick() {
    await copy();
    setCopied(true);
    setTimeout(() => setCopied(false), 2000);
  }
  return html`<${IconButton}
    icon=${copied ? "check" : "copy"} label=${copied ? t("common.copied") : label} onClick=${onClick}
  />`;
}
