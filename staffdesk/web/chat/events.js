// Reads server-sent events from a POST, which EventSource cannot make.

const SILENCE_MS = 40_000; // the server pings more often, so this much silence is a dead connection

/** Yields `[name, data]` until the stream ends, breaks or goes silent. */
export async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const hangUp = () => reader.cancel().catch(() => {});
  let rest = "";
  try {
    for (;;) {
      const timer = setTimeout(hangUp, SILENCE_MS);
      const { done, value } = await reader.read().catch(() => ({ done: true }));
      clearTimeout(timer);
      if (done) return;
      const blocks = (rest + value).split("\n\n");
      rest = blocks.pop();
      yield* blocks.map((block) => [field(block, "event: "), field(block, "data: ")]);
    }
  } finally {
    hangUp();
  }
}

const field = (block, label) =>
  block
    .split("\n")
    .filter((line) => line.startsWith(label))
    .map((line) => line.slice(label.length))
    .join("\n");
