import { Icon } from "../parts/icon.js";
import { nameOf } from "../shell/account.js";
import { t } from "../texts/index.js";
import { html } from "../view.js";

const ICONS = {
  attendance: "calendar",
  balance: "sun",
  payslip: "pay",
  overtime: "clock",
  policy: "book",
  request: "edit",
  team: "people",
};

export function Welcome({ me, onAsk }) {
  const topics = Object.keys(ICONS).filter((topic) => topic !== (me.isManager ? "overtime" : "team"));
  return html`<div class="scroll welcome">
    <div class="page">
      <h2>${t("chat.hello", { name: nameOf(me) })}</h2>
      <p>${t("chat.intro")}</p>
      <ul class="suggestions">
        ${topics.map(
          (topic) =>
            html`<li>
              <button onClick=${() => onAsk(t(`suggestions.${topic}`))}>
                <${Icon} name=${ICONS[topic]} />${t(`suggestions.${topic}`)}
              </button>
            </li>`,
        )}
      </ul>
    </div>
  </div>`;
}
