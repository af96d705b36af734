// The conversation view: its messages, the box to write in, and its memory.

import { Icon } from "../parts/icon.js";
import { Empty, Failure, Loading } from "../parts/states.js";
import { go } from "../route.js";
import { Page, Screen } from "../shell/screen.js";
import { t } from "../texts/index.js";
import { html, useLayoutEffect, useRef, useState } from "../view.js";
import { Composer } from "./composer.js";
import { Conversation } from "./conversation.js";
import { Memory } from "./memory.js";
import { Transcript } from "./transcript.js";
import { Welcome } from "./welcome.js";

/** The conversation that `id` names. A new one stays the same object when it gets its id. */
function useConversation(id, onTurn) {
  const [, setVersion] = useState(0);
  const held = useRef({ opened: 0 }).current;
  const changed = (moment) => {
    if (moment === "started") go(`/c/${held.conversation.id}`, { replace: true });
    if (moment) onTurn(moment, held.conversation);
    setVersion((n) => n + 1);
  };
  if (!held.conversation || (id !== held.id && id !== held.conversation.id)) {
    held.conversation = new Conversation(id, changed);
    held.opened++;
  }
  held.id = id;
  const { conversation, opened } = held;
  useLayoutEffect(() => {
    conversation.open();
    return () => conversation.close();
  }, [conversation]);
  return [conversation, opened];
}

export function Chat({ menu, me, id, history }) {
  const [spoken, setSpoken] = useState("");
  const [remembering, setRemembering] = useState(false);
  const composer = useRef();
  const [conversation, opened] = useConversation(id, (moment, { messages }) => {
    const last = messages.at(-1);
    // A screen reader hears the answer once, whole, and not a token at a time.
    setSpoken(last?.role === "ASSISTANT" ? last.content.replace(/[*#`|]/g, "") : "");
    if (moment === "started") history.reload();
  });
  const { messages, loading, error } = conversation;
  const listed = history.data?.records.find((each) => each.id === conversation.id);
  const title = listed?.title ?? conversation.title ?? t(id ? "chat.messages" : "nav.new");
  const ask = (text) => composer.current.send(text);

  function body() {
    if (error?.status === 404) {
      return html`<${Page}><${Empty} icon="search" title=${t("chat.gone")}>${t("chat.goneHelp")}<//><//>`;
    }
    if (error) return html`<${Page}><${Failure} error=${error} onRetry=${() => conversation.open()} /><//>`;
    if (loading) return html`<${Page}><${Loading} /><//>`;
    if (!messages.length) return html`<${Welcome} me=${me} onAsk=${ask} />`;
    return html`<${Transcript} key=${`transcript-${opened}`} conversation=${conversation} onAsk=${ask} />`;
  }

  const tools =
    conversation.id && !error &&
    html`<button class="button quiet" title=${t("memory.title")} onClick=${() => setRemembering(true)}>
      <${Icon} name="memory" />${t("memory.short")}
    </button>`;
  return html`<${Screen} title=${title} menu=${menu} tools=${tools}>
    ${body()}
    ${!error && html`<${Composer} key=${opened} handle=${composer} me=${me} conversation=${conversation} />`}
    <div class="unseen" aria-live="polite">${spoken}</div>
    ${remembering && html`<${Memory} id=${conversation.id} onClose=${() => setRemembering(false)} />`}
  <//>`;
}
