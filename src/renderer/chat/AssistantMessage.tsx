import { Bot, Brain } from 'lucide-react';
import { useDeferredValue } from 'react';
import type { AssistantItem } from '../../shared/transcript.ts';
import { Chip } from '../ui/Chip.tsx';
import { Markdown } from '../ui/Markdown.tsx';
import { Fold } from './Fold.tsx';

export function BotName({ name }: { name?: string }) {
  return (
    name && (
      <Chip tone="accent" icon={Bot}>
        {name}
      </Chip>
    )
  );
}

export function Reasoning({ item }: { item: AssistantItem }) {
  const thinking = item.streaming && !item.text;
  return (
    <Fold id={`${item.key}:reasoning`} icon={<Brain />} label={thinking ? 'Thinking…' : 'Thought'}>
      <p className="reasoning">{item.reasoning.trim()}</p>
    </Fold>
  );
}

export function AssistantMessage({ item }: { item: AssistantItem }) {
  // Typing has priority over drawing a reply that is streaming in.
  const text = useDeferredValue(item.text);
  return (
    <div className="stack assistant">
      <BotName name={item.bot} />
      {item.reasoning && <Reasoning item={item} />}
      {text.trim() && <Markdown text={text} />}
    </div>
  );
}
