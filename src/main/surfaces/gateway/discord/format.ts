import type { Piece } from '../messenger.ts';
import { runsFor, type StyledText, split } from '../styled-text.ts';

const mostCharacters = 2000;
const marks = { bold: '**', italic: '*', strikethrough: '~~' };
const zeroWidthSpace = '\u200b';

/** An address would show its backslashes, so it goes in angle brackets instead, which also prevent a preview. */
function escaped(text: string): string {
  return text.replace(/(https?:\/\/[^\s<>`]*[^\s<>`.,:;"')\]])|[\\*_~`|<>#[\]@-]/g, (sign, address) =>
    address ? `<${address}>` : `\\${sign}`,
  );
}

/** Code has no escapes, so its backticks are kept from standing side by side. */
const spaced = (code: string) => code.replaceAll('`', `${zeroWidthSpace}\`${zeroWidthSpace}`);

function markdownOf({ text, styles }: StyledText): string {
  let marked = '';
  for (const style of styles) {
    if (style.type === 'code') return text.includes('`') ? `\`\`${spaced(text)}\`\`` : `\`${text}\``;
    if (style.type === 'pre') {
      const language = /^\w{1,20}$/.exec(style.language ?? '')?.[0] ?? '';
      return `\`\`\`${language}\n${text.replace(/`{3,}/g, spaced)}\n\`\`\``;
    }
    marked += marks[style.type];
  }
  const words = text.trim();
  if (!marked || !words) return escaped(text);
  // Marks must touch their words, and must not run into those of the next run.
  const closing = [...marked].reverse().join('');
  return text.replace(words, () => `${marked}${escaped(words)}${closing}${zeroWidthSpace}`);
}

/** Discord takes only its own Markdown, so all that is text is escaped. */
export function discordMessages(pieces: Piece[]): string[] {
  const contentOf = (runs: StyledText[]) => runs.map(markdownOf).join('');
  return split(runsFor(pieces), mostCharacters, (runs) => contentOf(runs).length <= mostCharacters).map(contentOf);
}
