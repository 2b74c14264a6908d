import type { RichTextBlock, RichTextText } from '@slack/web-api';
import { decodeEntities } from '../../../../shared/markdown.ts';
import type { Piece } from '../messenger.ts';
import { runsFor, type StyledText, split, textOf } from '../styled-text.ts';

/** Slack advises under 4,000 characters, and refuses blocks somewhere above 12,000 characters of JSON. */
const most = { characters: 3500, json: 10_000 };
const notificationCharacters = 200;

function elementOf({ text, styles }: StyledText): RichTextText {
  const has = (type: string) => styles.some((style) => style.type === type) || undefined;
  const style = { bold: has('bold'), italic: has('italic'), strike: has('strikethrough'), code: has('code') };
  return { type: 'text', text, ...(Object.values(style).some(Boolean) && { style }) };
}

/** In rich text a mention is an element of its own, so no text can ping anyone. */
function blockOf(runs: StyledText[]): RichTextBlock {
  const parts: { type: 'rich_text_section' | 'rich_text_preformatted'; elements: RichTextText[] }[] = [];
  for (const run of runs) {
    const type = run.styles[0]?.type === 'pre' ? 'rich_text_preformatted' : 'rich_text_section';
    if (parts.at(-1)?.type !== type) parts.push({ type, elements: [] });
    parts.at(-1)?.elements.push(elementOf(run));
  }
  return { type: 'rich_text', elements: parts };
}

const entities = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

/** Each message's `text` is what a notification shows. There, `<` would begin a mention. */
export function slackMessages(pieces: Piece[]): { text: string; blocks: RichTextBlock[] }[] {
  const fits = (runs: StyledText[]) => Buffer.byteLength(JSON.stringify(blockOf(runs))) <= most.json;
  return split(runsFor(pieces), most.characters, fits).map((runs) => ({
    text: textOf(runs)
      .trim()
      .slice(0, notificationCharacters)
      .toWellFormed()
      .replace(/[&<>]/g, (sign) => entities[sign as keyof typeof entities]),
    blocks: [blockOf(runs)],
  }));
}

/** What the user typed. Slack wraps addresses and mentions in angle brackets, also those that it found by itself. */
export function typedText(text: string, bot: string): string {
  const unwrapped = text
    .replaceAll(`<@${bot}>`, '')
    .replace(/<([^<>|]*)(?:\|([^<>]*))?>/g, (_, target: string, label?: string) =>
      !label || target.endsWith(label) ? (label ?? target) : `${label} (${target})`,
    );
  return decodeEntities(unwrapped).trim();
}
