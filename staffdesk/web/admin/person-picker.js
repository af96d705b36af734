// Chooses one person, from those offered or by search. The form gets the id as `chosen`.

import { url } from "../api.js";
import { joined } from "../format.js";
import { useResource, useSettled } from "../hooks.js";
import { Search } from "../parts/controls.js";
import { Failure } from "../parts/states.js";
import { t } from "../texts/index.js";
import { html, useState } from "../view.js";

export function PersonPicker({ label, offered, except, initial }) {
  const [query, setQuery] = useState("");
  const [chosen, setChosen] = useState(offered.find(({ id }) => id === initial));
  const searched = useSettled(query.trim());
  const found = useResource(searched && url`admin/people?size=6&q=${searched}`);
  const matches = (searched && found.data?.records.filter(({ id }) => id !== except)) || [];
  const options = new Map([...offered, ...matches, chosen].filter(Boolean).map((p) => [p.id, p]));
  return html`<fieldset class="stack tight">
    <legend>${label}</legend>
    <${Search} label=${t("people.search")} value=${query} onChange=${setQuery} />
    <${Failure} error=${found.error} />
    ${[...options.values()].map(
      (person) =>
        html`<label key=${person.id} class="check">
          <input
            type="radio" name="chosen" value=${person.id} required
            checked=${person.id === chosen?.id} onChange=${() => setChosen(person)}
          />
          <span>${person.name}<small>${joined(person.employeeNo ?? person.id, person.department)}</small></span>
        </label>`,
    )}
  </fieldset>`;
}
