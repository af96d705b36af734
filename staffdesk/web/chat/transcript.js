// The messages. The view follows the newest until the reader scrolls up, and then holds still.

import { useAction } from "../hooks.js";
import { IconButton } from "../parts/icon.js";
import { Failure, Loading } from "../parts/states.js";
import { t } from "../texts/index.js";
import { html, useEffect, useLayoutEffect, useRef, useState } from "../view.js";
import { Message } from "./message.js";

const NEAR = 60; // pixels from the end
const SOON = 300; // pixels from the top

export function Transcript({ conversation, onAsk }) {
  const { messages, answer, hasMore, failure, offline } = conversation;
  const last = messages.at(-1);
  const older = useAction(() => conversation.older());
  const { scroller, away, toEnd, onScroll, onClick } = useScrolling(messages);
  function scrolled() {
    onScroll();
    if (hasMore && !older.busy && !older.error && scroller.current.scrollTop < SOON) older.run();
  }

  const live = answer && last.role === "USER" && { ...answer, role: "ASSISTANT", round: last.round };
  const again = () => onAsk(messages.at(-2).content);
  return html`<div class="transcript">
    <div class="scroll" ref=${scroller} onScroll=${scrolled} onClick=${onClick}
      tabindex="0" role="region" aria-label=${t("chat.messages")}>
      <div class="page">
        <${Failure} error=${older.error} />
        ${hasMore &&
        html`<button class="button quiet more" disabled=${older.busy} onClick=${older.run}>
          ${t("chat.older")}
        </button>`}
        ${[...messages, ...(live ? [live] : [])].map(
          (message) =>
            html`<${Message}
              key=${message.role + message.round} message=${message}
              onAgain=${message === last && !answer && again}
            />`,
        )}
        ${answer && html`<${Loading} label=${t(offline ? "chat.reconnecting" : "chat.answering")} />`}
        ${!answer && last.role === "USER" &&
        html`<${Failure}
          error=${failure ?? { message: t("chat.unanswered") }}
          onRetry=${!last.excluded && (() => conversation.retry())}
        />`}
      </div>
    </div>
    ${away && html`<${IconButton} class="icon-button to-end" icon="down" label=${t("chat.toEnd")} onClick=${toEnd} />`}
  </div>`;
}

function useScrolling(messages) {
  const scroller = useRef();
  const held = useRef({ following: true, top: 0 }).current;
  const [away, setAway] = useState(false);

  function toEnd() {
    held.following = true;
    scroller.current.scrollTop = scroller.current.scrollHeight;
    held.top = scroller.current.scrollTop;
  }
  function onScroll() {
    const { scrollTop, scrollHeight, clientHeight } = scroller.current;
    // Only a move upwards lets go: the end also moves away whenever the answer grows.
    if (scrollHeight - scrollTop - clientHeight < NEAR) held.following = true;
    else if (scrollTop < held.top) held.following = false;
    held.top = scrollTop;
    setAway(!held.following);
  }
  function onClick(event) {
    if (event.target.closest("summary")) held.following = false; // what unfolds stays where it is
  }
  useLayoutEffect(() => {
    const first = scroller.current.querySelector(".message");
    if (held.first?.isConnected) scroller.current.scrollTop += held.first.offsetTop - held.offset;
    Object.assign(held, { first, offset: first.offsetTop });
    if (held.following || !messages.at(-1).id) toEnd(); // one with no id was sent just now
  }, [messages]);
  useEffect(() => {
    const element = scroller.current;
    const observer = new ResizeObserver(() => held.following && scroller.current && toEnd());
    observer.observe(element);
    observer.observe(element.firstElementChild);
    return () => observer.disconnect();
  }, []);
  return { scroller, away, toEnd, onScroll, onClick };
}
