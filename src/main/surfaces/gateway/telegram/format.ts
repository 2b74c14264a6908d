import type { MessageEntity } from 'grammy/types';
import type { Piece } from '../messenger.ts';
import { runsFor, type StyledText, split, textOf } from '../styled-text.ts';

/** Telegram's limits for one message. It counts in UTF-16 units, as JavaScript does. */
const most = { characters: 4096, entities: 100 };

function entitiesOf(runs: StyledText[]): MessageEntity[] {
  let offset = 0;
  return runs.flatMap(({ text: { length }, styles }) => {
    offset += length;
    return styles.map((style) => ({ ...style, offset: offset - length, length }));
  });
}

export function telegramMessages(pieces: Piece[]): { text: string; entities: MessageEntity[] }[] {
  const messages = split(runsFor(pieces), most.characters, (runs) => entitiesOf(runs).length <= most.entities);
  return messages.map((runs) => ({ text: textOf(runs), entities: entitiesOf(runs) }));
}
