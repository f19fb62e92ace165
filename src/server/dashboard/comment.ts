import { html } from "hono/html";
import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import type { Content } from "./elements.ts";

const FOLDS = /<\/?(details|summary)>/g;

/** A comment's Markdown, for reading. Links, images and HTML in it are shown as text. */
export function commentHtml(markdown: string): Content {
  return render(fromMarkdown(markdown));
}

function render(node: Nodes): Content {
  const inner = "children" in node ? node.children.map(render) : [];
  switch (node.type) {
    case "heading":
      return html`<h4>${inner}</h4>`;
    case "paragraph":
      return html`<p>${inner}</p>`;
    case "strong":
      return html`<b>${inner}</b>`;
    case "list":
      return node.ordered ? html`<ol>${inner}</ol>` : html`<ul>${inner}</ul>`;
    case "listItem":
      return html`<li>${inner}</li>`;
    case "code":
      return html`<pre>${node.value}</pre>`;
    case "inlineCode":
      return html`<code>${node.value}</code>`;
    case "break":
      return "\n";
    case "html": {
      const text = node.value.replace(FOLDS, "");
      return text === node.value ? text : text.trim() && html`<h4>${text.trim()}</h4>`;
    }
    default:
      return "value" in node ? node.value : inner;
  }
}
