// One open conversation. The server's rows are the truth; a stream only shows them early.

import { api, request, url } from "../api.js";
import { events } from "./events.js";

const PAGE = 20;
const POLL_MS = 1000;

const pause = () => new Promise((resolve) => setTimeout(resolve, POLL_MS));
const passing = (error) => error.status === 0 || error.status >= 500;
// Not randomUUID, which is absent over plain HTTP.
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export class Conversation {
  #closed = false;
  #changed;
  #stopWanted = false;
  #lastSent = null;

  title = null;
  messages = [];
  hasMore = false;
  /** The answer so far, while a turn runs. */
  answer = null;
  /** Why the last question has no answer. */
  failure = null;
  /** Why the conversation cannot be shown. */
  error = null;
  offline = false;

  /** `changed` is called after each change, with "started" or "settled" at the ends of a turn. */
  constructor(id, changed) {
    this.id = id;
    this.loading = Boolean(id);
    this.#changed = changed;
  }

  get #path() {
    return url`assistant/conversations/${this.id}`;
  }

  #set(changes, moment) {
    Object.assign(this, changes);
    if (!this.#closed) this.#changed(moment);
  }

  /** Stops listening. A running turn goes on in the server. */
  close() {
    this.#closed = true;
  }

  async open() {
    if (!this.id) return;
    this.#set({ error: null });
    try {
      const { title, running } = await api(this.#path);
      this.#set({ ...(await this.#newest()), title, loading: false, answer: running && blank() });
      if (running) await this.#settle({ ended: false });
    } catch (error) {
      this.#set({ error });
    }
  }

  async older() {
    const page = await api(`${this.#path}/messages?size=${PAGE}&before=${this.messages[0].id}`);
    this.#set({ messages: [...page.records, ...this.messages], hasMore: page.hasMore });
  }

  /** Throws if the server refused the message, which is then not stored. */
  async ask(content) {
    const before = this.messages;
    const question = { role: "USER", content, round: (before.at(-1)?.round ?? 0) + 1 };
    this.messages = [...before, question];
    try {
      await this.#run(question, newKey());
    } catch (error) {
      if (passing(error)) return this.#set({ answer: null, failure: error });
      this.#set({ messages: before, answer: null });
      throw error;
    }
  }

  /** Under its first key, the unanswered question is run again and not stored twice. */
  async retry() {
    const question = this.messages.at(-1);
    const sent = this.#lastSent ?? JSON.parse(sessionStorage.getItem(`sent:${this.id}`));
    const key = sent?.round === question.round ? sent.key : newKey();
    await this.#run(question, key).catch((failure) => this.#set({ answer: null, failure }));
  }

  async stop() {
    this.#stopWanted = true;
    // If this fails, the button is still there to press again.
    if (this.id) await api(`${this.#path}/stop`, { method: "POST" }).catch(() => {});
  }

  async #run({ content, round }, key) {
    this.#stopWanted = false;
    this.#lastSent = { key, round };
    this.#set({ answer: blank(), failure: null });
    const response = await request("assistant/chat", {
      json: { message: content, conversationId: this.id },
      headers: { "Idempotency-Key": key },
    });
    const id = response.headers.get("X-Conversation-Id");
    // If it was deleted in another tab, the server has begun a new one.
    const moved = id !== this.id && { messages: this.messages.slice(-1), hasMore: false };
    sessionStorage.setItem(`sent:${id}`, JSON.stringify(this.#lastSent));
    this.#set({ id, ...moved }, "started");
    if (this.#stopWanted) this.stop();

    let ended = false;
    for await (const [name, data] of events(response)) {
      if (this.#closed) return;
      const { content, tools } = this.answer;
      if (name === "token") this.#set({ answer: { content: content + data, tools } });
      if (name === "tool") this.#set({ answer: { content, tools: [...tools, JSON.parse(data)] } });
      if (name === "error") this.failure = JSON.parse(data);
      ended ||= name === "meta";
    }
    await this.#settle({ ended });
  }

  /** Waits out the turn, through any break in the connection, and shows what was stored. */
  async #settle({ ended }) {
    while (!this.#closed) {
      try {
        if (ended || !(await api(this.#path)).running) {
          return this.#set({ ...(await this.#newest()), answer: null, offline: false }, "settled");
        }
        this.#set({ offline: false });
      } catch (error) {
        if (!passing(error)) return this.#set({ error, answer: null });
        this.#set({ offline: true });
      }
      await pause();
    }
  }

  async #newest() {
    const { records, hasMore } = await api(`${this.#path}/messages?size=${PAGE}`);
    const joins = this.messages.findIndex(({ id }) => id === records[0]?.id);
    if (joins < 0) return { messages: records, hasMore };
    return { messages: [...this.messages.slice(0, joins), ...records] };
  }
}

const blank = () => ({ content: "", tools: [] });
