// Reads server-sent events from a POST, which EventSource cannot make.

const SILENCE_MS = 40_000; // the server pings more often, so this much silence is a dead connection

/** Yields `[name, data]` until the stream ends, breaks or goes silent. */
export async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const timer = setTimeout(() => reader.cancel(), SILENCE_MS);
    const { done, value } = await reader.read().catch(() => ({ done: true }));
    clearTimeout(timer);
    if (done) return;
    const blocks = (rest + value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) {
      const lines = block.split("\n");
      const field = (name) =>
        lines.filter((line) => line.startsWith(`${name}: `)).map((l) => l.slice(name.length + 2));
      yield [field("event")[0], field("data").join("\n")];
    }
  }
}
