// "What the assistant remembers" of one conversation, and a way to make it forget.

import { api, url } from "../api.js";
import { joined, moment, number } from "../format.js";
import { useAction, useRefresh, useResource } from "../hooks.js";
import { Dialog, FormDialog } from "../parts/dialog.js";
import { Legend, Meter } from "../parts/figures.js";
import { Failure, Loaded, Loading } from "../parts/states.js";
import { named, t } from "../texts/index.js";
import { html, useState } from "../view.js";

const BUDGET = { summaries: "teal", facts: "amber", recall: "violet", window: "blue" };

export function Memory({ id, onClose }) {
  const path = url`assistant/conversations/${id}/memory`;
  const memory = useResource(path);
  const [forgetting, setForgetting] = useState(null);
  const compress = useAction(async () => memory.set(await api(`${path}/compress`, { method: "POST" })));
  useRefresh(memory.reload, memory.data?.pending && 2);
  async function forget() {
    await api(`${path}/facts/${forgetting.id}`, { method: "DELETE" });
    memory.reload();
  }

  return html`<${Dialog} kind="sheet" title=${t("memory.title")} onClose=${onClose}>
    <p class="hint">${t("memory.intro")}</p>
    <${Loaded} resource=${memory}>
      ${(data) => html`
        ${data.budget && html`<${Budget} budget=${data.budget} />`}
        <${Part} name="facts">${data.facts.map((fact) => Fact(fact, setForgetting))}<//>
        <${Part} name="recalled">${data.recalled.map(Recalled)}<//>
        <${Part} name="summaries">${summaries(data)}<//>
        ${data.retention.warning && html`<p class="notice warn">${t("memory.lossy")}</p>`}
        <${Failure} error=${compress.error} />
        ${data.pending
          ? html`<${Loading} label=${t("memory.pending")} />`
          : html`<button class="button" disabled=${compress.busy} onClick=${compress.run}>
              ${t("memory.compress")}
            </button>`}
      `}
    <//>
    ${forgetting &&
    html`<${FormDialog}
      danger title=${t("memory.forgetTitle")} verb=${t("memory.forget")}
      onSubmit=${forget} onClose=${() => setForgetting(null)}
    >
      <p class="quote">${forgetting.text}</p>
      <p>${t("memory.forgetWarning")}</p>
    <//>`}
  <//>`;
}

function Budget({ budget }) {
  const parts = Object.entries(BUDGET);
  const used = parts.reduce((sum, [name]) => sum + budget[name], 0);
  return html`<section class="stack tight">
    <div class="spread">
      <h3>${t("memory.budget")}</h3>
      <small>${t("memory.used", { used, limit: budget.limit })}</small>
    </div>
    <${Meter} whole=${budget.limit} parts=${parts.map(([name, colour]) => [budget[name], colour])} />
    <${Legend}
      entries=${parts.map(([name, colour]) => [`${t(`budget.${name}`)} ${number(budget[name])}`, colour])}
    />
  </section>`;
}

const Part = ({ name, children }) =>
  html`<section class="stack tight">
    <h3>${t(`memory.${name}`)}</h3>
    ${children.length
      ? html`<ul class="rows boxed">${children}</ul>`
      : html`<p class="hint">${t(`memory.${name}None`)}</p>`}
  </section>`;

const Fact = (fact, onForget) =>
  html`<li key=${fact.id}>
    <div><p>${fact.text}</p><small>${named("factKind", fact.kind)}</small></div>
    <button class="button small" aria-label=${t("memory.forgetOne", fact)} onClick=${() => onForget(fact)}>
      ${t("memory.forget")}
    </button>
  </li>`;

const Recalled = ({ text, role, createdAt }) =>
  html`<li>
    <div>
      <p>${text}</p>
      <small>${joined(t(role === "USER" ? "chat.you" : "chat.assistant"), moment(createdAt))}</small>
    </div>
  </li>`;

function summaries({ sessionMemory, compactSummary, hierarchy: { final, mid, micro } }) {
  const entry = (label, text, decisions = [], open = false) =>
    text &&
    html`<li>
      <details open=${open}>
        <summary>${label}</summary>
        <p class="lines">${[text, ...decisions.map((each) => `• ${each}`)].join("\n")}</p>
      </details>
    </li>`;
  const level = (name, blocks) =>
    blocks.map((block) =>
      entry(joined(t(`memory.${name}`), t("memory.rounds", block)), block.text, block.decisions),
    );
  return [
    entry(t("memory.session"), sessionMemory, [], true),
    entry(t("memory.compact"), compactSummary),
    ...level("final", final ? [final] : []),
    ...level("mid", mid),
    ...level("micro", micro.filter((block) => !block.merged)),
  ].filter(Boolean);
}
