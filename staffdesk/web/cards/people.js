import { date, joined } from "../format.js";
import { Avatar } from "../parts/figures.js";
import { t } from "../texts/index.js";
import { html } from "../view.js";
import { Card } from "./card.js";

export const People = ({ result }) =>
  html`<${Card} icon="people" title=${t("tools.find_people")} result=${result}>
    ${() => result.people.length > 0 && html`<ul class="rows">${result.people.map(Colleague)}</ul>`}
  <//>`;

const Colleague = ({ name, alias, id, department, title, manager, email, phone, hiredOn }) =>
  html`<li class="person top">
    <${Avatar} name=${name} />
    <div>
      <b>${joined(name, alias)}</b>
      <small>${joined(id, department, title)}</small>
      <small>${joined(email, phone)}</small>
      <small>
        ${joined(
          manager && t("cards.reportsTo", { name: manager }),
          hiredOn && t("cards.hired", { date: date(hiredOn) }),
        )}
      </small>
    </div>
  </li>`;
