import type { MarkedToken, Token, Tokens } from 'marked';
import { createElement, Fragment, memo, type ReactNode, useRef } from 'react';
import { blocksOf } from '../../shared/markdown.ts';
import { asPlace, linkedPlace } from '../../shared/places.ts';
import { CodeBlock } from './Code.tsx';
import { FileLink, InsideLink, withLinks } from './FileLink.tsx';

/** Only http(s) addresses become links. */
export function ExternalLink({ href, className, children }: { href: string; className?: string; children: ReactNode }) {
  if (!/^https?:\/\//i.test(href)) return <span className={className}>{children}</span>;
  return (
    <a href={href} title={href} className={className} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

function codeSpan(text: string): ReactNode {
  // Without a folder or a line, `console.log` would look like a file.
  const place = /[/:#]/.test(text) && asPlace(text);
  if (!place) return <code>{withLinks(text)}</code>;
  return (
    <FileLink place={place}>
      <code>{text}</code>
    </FileLink>
  );
}

/** A link's label has no links of its own. */
function link(href: string, label: ReactNode): ReactNode {
  const place = linkedPlace(href);
  const plain = <InsideLink value={true}>{label}</InsideLink>;
  return place ? <FileLink place={place}>{plain}</FileLink> : <ExternalLink href={href}>{plain}</ExternalLink>;
}

function table({ header, rows }: Tokens.Table): ReactNode {
  const row = (tag: 'th' | 'td', cells: Tokens.TableCell[]) =>
    createElement(
      'tr',
      null,
      ...cells.map((cell) => createElement(tag, { style: { textAlign: cell.align ?? 'left' } }, draw(cell.tokens))),
    );
  return (
    <table>
      <thead>{row('th', header)}</thead>
      {createElement('tbody', null, ...rows.map((cells) => row('td', cells)))}
    </table>
  );
}

/** Markdown leaves character references such as `&amp;` to the browser. */
function decoded(text: string): string {
  const parse = (reference: string) => new DOMParser().parseFromString(reference, 'text/html').body.textContent;
  return text.replace(/&#?\w{1,32};/g, (reference) => parse(reference) || ' ');
}

function drawToken(token: MarkedToken): ReactNode {
  switch (token.type) {
    case 'heading':
      return <p className={`heading-${Math.min(token.depth, 3)}`}>{draw(token.tokens)}</p>;
    case 'paragraph':
      return <p>{draw(token.tokens)}</p>;
    case 'blockquote':
    case 'strong':
    case 'em':
    case 'del':
      return createElement(token.type, null, draw(token.tokens));
    case 'hr':
    case 'br':
      return createElement(token.type);
    case 'list':
      return token.ordered ? <ol start={token.start || 1}>{draw(token.items)}</ol> : <ul>{draw(token.items)}</ul>;
    case 'list_item':
      return <li>{draw(token.tokens)}</li>;
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    case 'code':
      return <CodeBlock code={token.text} language={token.lang?.split(/\s/)[0]} />;
    case 'codespan':
      return codeSpan(token.text);
    case 'table':
      return table(token);
    case 'link':
      return link(token.href, draw(token.tokens));
    case 'image':
      return link(token.href, token.text || token.href);
    case 'html':
      return token.block ? <p className="verbatim">{token.text.trimEnd()}</p> : token.text;
    case 'text':
      return token.tokens ? draw(token.tokens) : withLinks(decoded(token.text));
    case 'escape':
      return token.text;
    default:
      return null;
  }
}

function draw(tokens: Token[]): ReactNode {
  return createElement(Fragment, null, ...tokens.map((token) => drawToken(token as MarkedToken)));
}

const Block = memo(({ token }: { token: Token }) => draw([token]));

/** Markup stays text and images are never fetched. While text streams in, only its last blocks are redrawn. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const known = useRef<Token[]>([]);
  const blocks = blocksOf(text, known.current);
  known.current = blocks;
  return createElement('div', { className: 'markdown' }, ...blocks.map((token) => createElement(Block, { token })));
});
