// Every request to the server. A failure is an error whose message can be shown as it is.

import { preferences } from "./preferences.js";
import { t } from "./texts/index.js";

let signedOut = () => {};

export function onSignedOut(listener) {
  signedOut = listener;
}

/** `status` is 0 when the server was not reached. */
class RequestError extends Error {
  constructor(status, { code = "unreachable", message = t("common.unreachable") } = {}) {
    super(message);
    Object.assign(this, { status, code });
  }
}

export async function request(path, { json, headers, ...options } = {}) {
  const response = await fetch(path, {
    cache: "no-store",
    ...(json && { method: "POST", body: JSON.stringify(json) }),
    ...options,
    headers: {
      "X-Requested-With": "staffdesk",
      "Accept-Language": preferences.language,
      ...(json && { "Content-Type": "application/json" }),
      ...headers,
    },
  }).catch(() => {
    throw new RequestError(0);
  });
  if (response.ok) return response;
  if (response.status === 401) signedOut();
  const body = await response.json().catch(() => null); // a proxy answers in HTML
  const unexplained = { message: t("common.refused", { status: String(response.status) }) };
  throw new RequestError(response.status, body?.error ?? unexplained);
}

export async function api(path, options) {
  const response = await request(path, options);
  if (response.status === 204) return null;
  return response.json().catch(() => {
    throw new RequestError(0);
  });
}

/** A tag for addresses: what is put into one stays a single segment or value. */
export const url = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));
