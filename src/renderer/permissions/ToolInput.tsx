import { type ComponentProps, useId } from 'react';
import { builtInKey, toolLabel } from '../../shared/tool-labels.ts';
import { Input } from '../ui/Input.tsx';

/** The key for what was typed or picked. The engine says whether any other text names a tool. */
export const keyFrom = (typed: string) => builtInKey(typed.trim()) ?? typed.trim();

/** A field for a tool or a group, which suggests `keys` by their labels. */
export function ToolInput({ keys, ...input }: ComponentProps<'input'> & { keys: readonly string[] }) {
  const list = useId();
  return (
    <>
      <Input list={list} {...input} />
      <datalist id={list}>
        {keys.map((key) => (
          <option key={key} value={toolLabel(key)} />
        ))}
      </datalist>
    </>
  );
}
