import { Readability } from '@mozilla/readability';
import { parseHTML } from 'linkedom';
import Turndown from 'turndown';
import type { PageFormat, WebPage } from './page.ts';

/** The main content of an HTML page, with its links made absolute. */
export function mainContent(html: string, url: string, format: PageFormat): WebPage {
  const document = parse(html);
  const title = document.querySelector('title')?.textContent.trim() ?? '';
  makeLinksAbsolute(document, url);
  for (const unread of document.querySelectorAll(notContent)) unread.remove();
  const marked = document.querySelector('main, [role=main]')?.innerHTML.trim();
  const whole = document.body.innerHTML;
  // Readability guesses, and drops link lists and short sections, so the page's own marking comes first.
  const content = marked || new Readability(document, { keepClasses: true }).parse()?.content || whole;
  return { title, content: format === 'html' ? content : converter(format).turndown(content) };
}

const notContent = 'title, meta, link, base, script, style, noscript, template, svg, iframe, nav, img[src^="data:"]';

type Document = ReturnType<typeof parseHTML>['document'];

/** linkedom does not supply the outer tags that a page may leave out, so every page is given the same ones. */
function parse(html: string): Document {
  const inner = html.replace(/<\/?(!doctype|html|head|body)(\s[^<>]*)?>/gi, '');
  return parseHTML(`<html><head></head><body>${inner}</body></html>`).document;
}

function makeLinksAbsolute(document: Document, url: string) {
  const base = URL.parse(document.querySelector('base')?.getAttribute('href') ?? '', url)?.href;
  for (const name of ['href', 'src']) {
    for (const element of document.querySelectorAll(`[${name}]`)) {
      element.setAttribute(name, URL.parse(element.getAttribute(name) ?? '', base)?.href ?? '');
    }
  }
}

function converter(format: 'markdown' | 'text'): Turndown {
  const turndown = new Turndown({ headingStyle: 'atx', codeBlockStyle: 'fenced', bulletListMarker: '-' });
  // The reader is a model, which would copy the backslash of `snake\_case` into code.
  turndown.escape = (text) => text;
  turndown.addRule('cell', {
    filter: ['th', 'td'],
    replacement: (content) => ` ${content.trim().replace(/\n+/g, ' ').replaceAll('|', '\\|')} |`,
  });
  turndown.addRule('rows', { filter: ['thead', 'tbody', 'tfoot'], replacement: (content) => content });
  turndown.addRule('row', {
    filter: 'tr',
    replacement: (content, row) => {
      const heads = format === 'markdown' && !row.querySelector('td');
      return `|${content}\n${heads ? `|${' --- |'.repeat(row.children.length)}\n` : ''}`;
    },
  });
  turndown.addRule('bare code', {
    filter: (node) => node.nodeName === 'PRE' && node.firstChild?.nodeName !== 'CODE',
    replacement: (_content, node) => `\n\n\`\`\`\n${node.textContent.trimEnd()}\n\`\`\`\n\n`,
  });
  return format === 'markdown' ? turndown : withoutMarkup(turndown);
}

function withoutMarkup(turndown: Turndown): Turndown {
  return turndown
    .addRule('inline', { filter: ['a', 'img', 'em', 'i', 'strong', 'b', 'code'], replacement: (content) => content })
    .addRule('block', {
      filter: ['h1', 'h2', 'h3', 'h4', 'h5', 'h6', 'blockquote', 'pre', 'hr'],
      replacement: (content) => `\n\n${content}\n\n`,
    });
}
