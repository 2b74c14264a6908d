import { Lexer, type Token } from 'marked';

/** More text can still change the last block, and join it to the one before across a blank line. */
export const unsettled = 3;

/** A link definition affects every block, wherever it is in the text. */
const definesLink = /^[ >*\d.-]*\[[^\]\n]+\]:/m;

/** Parsing inline styles can take quadratic time, so a longer paragraph stays plain text. */
const longestStyled = 10_000;

class BoundedLexer extends Lexer {
  override inlineTokens(text: string, tokens: Token[] = []): Token[] {
    if (text.length <= longestStyled) return super.inlineTokens(text, tokens);
    tokens.push({ type: 'text', raw: text, text });
    return tokens;
  }
}

function lex(text: string): Token[] {
  try {
    return new BoundedLexer({ gfm: true, breaks: true }).lex(text);
  } catch {
    // Quotes or lists that are nested deeply enough to overflow the stack.
    return [{ type: 'html', block: true, raw: text, text }];
  }
}

/** The top-level blocks of a Markdown text. `before` holds the blocks of its start; final ones are reused. */
export function blocksOf(text: string, before: Token[] = []): Token[] {
  const settled = before.slice(0, -unsettled);
  const start = settled.map(({ raw }) => raw).join('');
  if (!text.startsWith(start) || definesLink.test(text)) return lex(text);
  return settled.concat(lex(text.slice(start.length)));
}

const characters = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: '\u00a0' };

/** Markdown leaves named character references to a browser. These are the ones that models write. */
export function decodeEntities(text: string): string {
  return text.replace(/&(amp|lt|gt|quot|apos|nbsp);/g, (_, name: keyof typeof characters) => characters[name]);
}
