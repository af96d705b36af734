import { html } from "../view.js";

export const Section = ({ title, help, tools, children }) =>
  html`<section class="stack">
    <div class="spread">
      <div><h2>${title}</h2>${help && html`<p class="hint">${help}</p>`}</div>
      ${tools}
    </div>
    ${children}
  </section>`;
