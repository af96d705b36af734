// The box to write in. What is typed survives a reload, a refusal and a lapsed session.

import { once } from "../parts/controls.js";
import { IconButton } from "../parts/icon.js";
import { Failure } from "../parts/states.js";
import { t } from "../texts/index.js";
import { html, useLayoutEffect, useRef, useState } from "../view.js";

const TOUCH = matchMedia("(pointer: coarse)");
const COMPOSING = 229; // Safari ends the composition before its Enter arrives, and says only this

/** `handle.current.send(text)` asks something on the reader's behalf. */
export function Composer({ me, conversation, handle }) {
  const slot = () => `unsent:${me.id}:${conversation.id}`;
  const [text, setText] = useState(() => sessionStorage.getItem(slot()) ?? "");
  const [refusal, setRefusal] = useState(null);
  const box = useRef();
  const busy = conversation.loading || Boolean(conversation.answer);

  function write(value) {
    setText(value);
    if (value) sessionStorage.setItem(slot(), value);
    else sessionStorage.removeItem(slot());
  }
  async function send(message) {
    setRefusal(null);
    if (!TOUCH.matches) box.current.focus();
    await conversation.ask(message).catch((error) => {
      setRefusal(error);
      write([message, sessionStorage.getItem(slot())].filter(Boolean).join("\n"));
    });
  }
  handle.current = { send };

  function submit(event) {
    event.preventDefault();
    const message = box.current.value.trim();
    if (conversation.loading || conversation.answer || !message) return;
    write("");
    send(message);
  }
  function onKeyDown(event) {
    if (event.isComposing || event.keyCode === COMPOSING) return;
    if (event.key === "Enter" && !event.shiftKey) submit(event);
  }
  useLayoutEffect(() => {
    box.current.style.height = "auto";
    box.current.style.height = `${box.current.scrollHeight}px`;
  }, [text]);
  useLayoutEffect(() => {
    if (!TOUCH.matches) box.current.focus();
  }, []);

  return html`<div class="composer">
    <${Failure} error=${refusal} />
    <form onSubmit=${submit}>
      <textarea
        ref=${box} rows="1" enterkeyhint="send" aria-label=${t("chat.message")}
        placeholder=${t("chat.placeholder")} value=${text}
        onInput=${(event) => write(event.target.value)} onKeyDown=${onKeyDown}
      />
      ${conversation.answer
        ? html`<${IconButton} key="stop" class="send stop" icon="stop" label=${t("chat.stop")} onClick=${once(() => conversation.stop())} />`
        : html`<${IconButton} key="send" class="send" type="submit" icon="send" label=${t("chat.send")} disabled=${busy || !text.trim()} />`}
    </form>
    <p class="hint center">${t("chat.caveat")}</p>
  </div>`;
}
