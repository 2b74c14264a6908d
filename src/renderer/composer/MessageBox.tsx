import { File, Folder, type LucideIcon } from 'lucide-react';
import { type KeyboardEvent, useEffect, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { type Completion, commandCompletions, pathCompletion, spellsOut, wordAtCaret } from '../../shared/typing.ts';
import { client } from '../app/client.ts';
import { contributed } from '../app/features.ts';
import { currentCheckout } from '../state/checkout.ts';
import { useDraft } from '../state/draft.ts';
import { useProjectId } from '../state/projects.ts';
import { useSession } from '../state/session.ts';
import { attempt } from '../state/toasts.ts';
import { pressed } from '../ui/keys.ts';
import { addImages } from './Attachments.tsx';
import { cycleApproval } from './Modes.tsx';
import { isWritten, submitDraft } from './send.ts';
import { useSlashCommands } from './slash.ts';

type Suggestion = Completion & { icon?: LucideIcon };

const maxMentions = 8;

async function mentionsFor(workspace: string, query: string, leading: boolean): Promise<Suggestion[]> {
  const [paths, ...named] = await Promise.all([
    client.request('workspaces/complete', { ...currentCheckout(), query }),
    ...(leading ? contributed('mentions') : []).map((source) => source(workspace)),
  ]);
  const names = named
    .flat()
    .filter(({ name }) => name.toLowerCase().startsWith(query.toLowerCase()))
    .map(({ name, description, icon }) => ({ insert: `@${name} `, label: name, detail: description, icon }));
  const files = paths.map((path) => ({ ...pathCompletion(path), icon: path.endsWith('/') ? Folder : File }));
  return [...names, ...files].slice(0, maxMentions);
}

/** What the word that ends at the caret could become: a slash command at the very start, or a mention. */
function useCompletions(beforeCaret: string): { start: number; completions: Suggestion[] } {
  const workspace = useProjectId();
  const { start, slash, query } = wordAtCaret(beforeCaret);
  const leading = start === 0;
  const commands = useSlashCommands(slash !== undefined);
  const [mentions, setMentions] = useState<Suggestion[]>([]);

  useEffect(() => {
    if (query === undefined || !workspace) return setMentions((shown) => (shown.length > 0 ? [] : shown));
    let latest = true;
    void mentionsFor(workspace, query, leading)
      .catch(() => [])
      .then((found) => latest && setMentions(found));
    return () => {
      latest = false;
    };
  }, [workspace, query, leading]);

  if (slash === undefined) return { start, completions: query === undefined ? [] : mentions };
  return { start, completions: commandCompletions(commands, slash) };
}

interface ListProps {
  completions: Suggestion[];
  active?: Suggestion;
  accept(completion: Suggestion): void;
}

function CompletionList({ completions, active, accept }: ListProps) {
  return (
    <div id="completions" className="menu completions" role="listbox" aria-label="Completions">
      {completions.map((completion, index) => (
        <div
          key={completion.insert}
          ref={completion === active ? (option) => void option?.scrollIntoView({ block: 'nearest' }) : undefined}
          id={`completion-${index}`}
          className="menu-item"
          role="option"
          tabIndex={-1}
          aria-selected={completion === active}
          onMouseDown={(event) => {
            event.preventDefault();
            accept(completion);
          }}
        >
          {completion.icon && <completion.icon />}
          <span className="completion-label truncate">{completion.label}</span>
          <span className="grow truncate faint">{completion.detail}</span>
        </div>
      ))}
    </div>
  );
}

function recallLastMessage() {
  const last = useSession.getState().transcript.items.findLast((item) => item.kind === 'user');
  if (last) useDraft.setState({ text: last.text });
}

export function MessageBox({ placeholder }: { placeholder: string }) {
  const text = useDraft((draft) => draft.text);
  const area = useRef<HTMLTextAreaElement>(null);
  const [caret, setCaret] = useState(0);
  /** How far the arrow keys have moved in the list. Absent until one is pressed. */
  const [moves, setMoves] = useState<number>();
  const [dismissed, setDismissed] = useState(false);
  const { start, completions } = useCompletions(dismissed ? '' : text.slice(0, caret));
  const nearest = completions.at((moves ?? 0) % completions.length);
  const active = nearest && (moves !== undefined || spellsOut(nearest, text.slice(start, caret))) ? nearest : undefined;
  useEffect(() => {
    const box = area.current;
    box?.setSelectionRange(box.value.length, box.value.length);
    box?.focus();
  }, []);

  function accept({ insert }: Suggestion) {
    flushSync(() => useDraft.setState({ text: text.slice(0, start) + insert + text.slice(caret) }));
    area.current?.setSelectionRange(start + insert.length, start + insert.length);
    setCaret(start + insert.length);
  }

  function bindings(): Record<string, () => unknown> {
    const always = { Enter: () => attempt(submitDraft), 'Shift+Tab': () => attempt(cycleApproval) };
    // Many people send with Mod+Enter, so it must not approve a card while there is something to send.
    const sends = isWritten(useDraft.getState()) && { 'Mod+Enter': always.Enter };
    if (!nearest) return { ...always, ...sends, ...(text === '' && { ArrowUp: recallLastMessage }) };
    return {
      ArrowDown: () => setMoves(active ? (moves ?? 0) + 1 : 0),
      ArrowUp: () => setMoves((moves ?? 0) - 1),
      Escape: () => setDismissed(true),
      Tab: () => accept(nearest),
      'Mod+Enter': always.Enter,
      Enter() {
        if (active) accept(active);
        if (!active || active.whole) always.Enter();
      },
    };
  }

  function onKeyDown(event: KeyboardEvent) {
    const bound = Object.entries(bindings()).find(([shortcut]) => pressed(event, shortcut));
    if (bound) event.preventDefault();
    bound?.[1]();
  }

  return (
    <>
      {nearest && <CompletionList completions={completions} active={active} accept={accept} />}
      <textarea
        ref={area}
        id="message"
        className="message-box"
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={nearest && 'completions'}
        aria-activedescendant={active && `completion-${completions.indexOf(active)}`}
        placeholder={placeholder}
        value={text}
        onChange={({ target }) => {
          useDraft.setState({ text: target.value });
          setCaret(target.selectionStart);
          setMoves(undefined);
          setDismissed(false);
        }}
        onSelect={({ currentTarget }) => setCaret(currentTarget.selectionStart)}
        onBlur={() => setDismissed(true)}
        onKeyDown={onKeyDown}
        onPaste={({ clipboardData }) => clipboardData.types.includes('text/plain') || addImages(clipboardData.files)}
      />
    </>
  );
}
