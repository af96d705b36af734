// The browser's own modal dialog, which holds the focus, gives it back, and closes on Escape.

import { useAction } from "../hooks.js";
import { t } from "../texts/index.js";
import { html, useLayoutEffect, useRef } from "../view.js";
import { IconButton } from "./icon.js";
import { Failure } from "./states.js";

/** `kind` is box, sheet or drawer. A drawer draws its own heading. `keep` ignores a stray click. */
export function Dialog({ title, kind = "box", keep, onClose, children }) {
  const ref = useRef();
  useLayoutEffect(() => {
    const [dialog, opener] = [ref.current, document.activeElement];
    dialog.showModal();
    return () => {
      dialog.close();
      opener?.focus();
    };
  }, []);
  const closed = (event) => event.target.isConnected && onClose();
  const onBackdrop = (event) => event.target === ref.current && !keep && onClose();
  return html`<dialog
    ref=${ref} class=${kind} aria-label=${title} onClose=${closed} onMouseDown=${onBackdrop}
  >
    ${kind === "drawer"
      ? children
      : html`<div class="dialog-head">
            <h2>${title}</h2>
            <${IconButton} icon="close" label=${t("common.close")} onClick=${onClose} />
          </div>
          <div class="dialog-body stack" tabindex=${kind === "sheet" ? 0 : null}>${children}</div>`}
  </dialog>`;
}

/** A question with one answer. `onSubmit` gets the fields; the dialog closes if it succeeds. */
export function FormDialog({ title, verb, danger, onSubmit, onClose, children }) {
  const action = useAction(async (fields) => {
    await onSubmit(fields);
    onClose();
  });
  return html`<${Dialog} title=${title} onClose=${onClose}>
    <form class="stack" onSubmit=${action.submit}>
      ${children}
      <${Failure} error=${action.error} />
      <div class="buttons end">
        <button type="button" class="button" onClick=${onClose}>${t("common.cancel")}</button>
        <button class="button ${danger ? "danger" : "primary"}" disabled=${action.busy}>
          ${verb}
        </button>
      </div>
    </form>
  <//>`;
}
