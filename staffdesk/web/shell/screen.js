// The frame of every signed-in view: a bar with its title, and what lies beneath.

import { html, useEffect } from "../view.js";

export function useTitle(title) {
  useEffect(() => {
    document.title = `${title} · staffdesk`;
  }, [title]);
}

/** `menu` is the button that opens the sidebar on a narrow screen. */
export function Screen({ title, menu, tools, children }) {
  useTitle(title);
  return html`<main class="screen" tabindex="-1">
    <header class="bar">${menu}<h1>${title}</h1>${tools}</header>
    ${children}
  </main>`;
}

export const Page = ({ wide, children }) =>
  html`<div class="scroll"><div class="page ${wide ? "wide" : ""}">${children}</div></div>`;
