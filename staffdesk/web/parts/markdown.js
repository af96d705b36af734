// Markdown becomes elements by way of its tokens, never by way of HTML, so text stays text.

import MarkdownIt from "../vendor/markdown-it/markdown-it.esm.min.mjs";
import { h, html, useMemo } from "../view.js";

const parser = new MarkdownIt({ html: false, breaks: true, linkify: true });
parser.linkify.set({ fuzzyLink: false }); // or a file named handbook.md would be a link
parser.validateLink = (address) => /^(https?:\/\/|mailto:)/i.test(address);

// CommonMark will not close **注意：**here, as Chinese puts no space after its punctuation.
const CHINESE = /[\p{Script=Han}\u3000-\u303f\uff00-\uffef]/u;
parser.inline.State = class extends parser.inline.State {
  scanDelims(start, canSplitWord) {
    const run = super.scanDelims(start, canSplitWord);
    const [before, after] = [this.src[start - 1] ?? " ", this.src[start + run.length] ?? " "];
    if (run.length < 2 || !CHINESE.test(before + after)) return run;
    return { ...run, can_open: /\S/.test(after), can_close: /\S/.test(before) };
  }
};

function container(token, children) {
  if (token.hidden) return children; // the paragraph of a tight list
  switch (token.type) {
    case "link_open": {
      const href = token.attrGet("href");
      return h("a", { href, title: href, target: "_blank", rel: "noopener noreferrer" }, children);
    }
    case "heading_open": // below the page's own headings
      return h(token.tag <= "h3" ? "h3" : "h4", null, children);
    case "table_open":
      return html`<div class="table" tabindex="0"><table>${children}</table></div>`;
    case "ordered_list_open":
      return h("ol", { start: token.attrGet("start") ?? 1 }, children);
    default:
      return h(token.tag, { class: token.attrGet("style")?.split(":")[1] }, children);
  }
}

function leaf(token) {
  switch (token.type) {
    case "inline":
      return elements(token.children);
    case "code_inline":
      return h("code", null, token.content);
    case "fence":
    case "code_block":
      return html`<pre tabindex="0"><code>${token.content}</code></pre>`;
    case "softbreak":
    case "hardbreak":
    case "hr":
      return h(token.tag);
    default: // text, and an image's description: to fetch one could carry records out in its address
      return token.content;
  }
}

const DEEPEST = 20;

function elements(tokens) {
  const open = [{ children: [] }];
  for (const token of tokens) {
    if (token.nesting === 1) {
      open.push({ token, children: [] });
    } else if (token.nesting === 0) {
      open.at(-1).children.push(leaf(token));
    } else {
      const closed = open.pop();
      if (open.length > DEEPEST) open.at(-1).children.push(...closed.children);
      else open.at(-1).children.push(container(closed.token, closed.children));
    }
  }
  return open[0].children;
}

export const Markdown = ({ text }) =>
  useMemo(() => html`<div class="prose">${elements(parser.parse(text, {}))}</div>`, [text]);
