// What stands in for content: waiting, failure and nothing yet.

import { t } from "../texts/index.js";
import { html } from "../view.js";
import { Icon } from "./icon.js";

export const Loading = ({ label }) =>
  html`<div class=${label ? "waiting" : "waiting alone"} role="status">
    <span class="dots" aria-hidden="true"><i /><i /><i /></span>
    <span class=${label ? "" : "unseen"}>${label ?? t("common.loading")}</span>
  </div>`;

/** A message puts a command between backticks. */
export const withCommands = (message) =>
  message.split(/`(staffdesk [^`]+)`/).map((part, n) => (n % 2 ? html`<code>${part}</code>` : part));

export const Failure = ({ error, onRetry }) =>
  error &&
  html`<div class="notice bad" role="alert">
    <${Icon} name="alert" />
    <p>${withCommands(error.message)}</p>
    ${onRetry &&
    html`<button type="button" class="button small" onClick=${() => onRetry()}>
      ${t("common.retry")}
    </button>`}
  </div>`;

export const Empty = ({ icon, title, children }) =>
  html`<div class="empty">
    <span class="emblem"><${Icon} name=${icon} /></span>
    <h2>${title}</h2>
    <p>${children}</p>
  </div>`;

/** Its child is a function of the resource's data. */
export const Loaded = ({ resource: { data, error, reload }, children }) =>
  html`<${Failure} error=${error} onRetry=${reload} />
    ${data ? children(data) : !error && html`<${Loading} />`}`;

export const More = ({ pages: { data, more } }) =>
  data?.hasMore &&
  html`<${Failure} error=${more.error} />
    <button class="button quiet more" disabled=${more.busy} onClick=${more.run}>
      ${t("common.more")}
    </button>`;
