import type { Terminal } from '@xterm/xterm';
import { MessageSquarePlus, RotateCw } from 'lucide-react';
import { useEffect, useEffectEvent, useMemo, useRef, useState } from 'react';
import { client } from '../app/client.ts';
import { type CheckoutRef, checkoutId, useCheckout } from '../state/checkout.ts';
import { attach, focusComposer, type MessageDraft, useDraft } from '../state/draft.ts';
import { useLayout } from '../state/layout.ts';
import { attempt } from '../state/toasts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { shortcutLabel } from '../ui/keys.ts';
import { stopSharing, takeCommand, terminalKey, useSharing } from './actions.ts';
import { TerminalScreen, type TerminalState } from './screen.ts';

const label = 'Terminal';
const mostCharacters = 20_000;

/** The terminal's text from line `first` on. It is read from the screen, so colours and redrawn lines are gone. */
function textFrom({ buffer }: Terminal, first: number): string {
  let text = '';
  for (let at = buffer.normal.length - 1; at >= first && text.length <= mostCharacters; at--) {
    const line = buffer.normal.getLine(at);
    const row = line?.translateToString(!buffer.normal.getLine(at + 1)?.isWrapped) ?? '';
    if (text || row.trim()) text = (line?.isWrapped ? '' : '\n') + row + text;
  }
  return text.length > mostCharacters ? `[… earlier output dropped …]\n${text.slice(-mostCharacters)}` : text.trim();
}

/** Attaches the selection, or else all that the terminal shows. */
function attachOnce(terminal: Terminal) {
  attach({ label, text: terminal.getSelection().slice(-mostCharacters) || textFrom(terminal, 0) });
}

/** Keeps what happens from now on attached to the message, until that is sent or the attachment is removed. */
function keepAttached(terminal: Terminal): () => void {
  const start = terminal.registerMarker();
  const update = () => attach({ label, text: textFrom(terminal, Math.max(start?.line ?? 0, 0)) });
  const holds = ({ attachments }: MessageDraft) => attachments.some((attachment) => attachment.label === label);
  update();
  const writes = terminal.onWriteParsed(update);
  const stopWatching = useDraft.subscribe((draft) => {
    if (holds(draft)) return;
    writes.dispose();
    stopSharing();
  });
  return () => {
    stopWatching();
    writes.dispose();
    start?.dispose();
  };
}

function CheckoutTerminal({ checkout }: { checkout: CheckoutRef }) {
  const element = useRef<HTMLDivElement>(null);
  const [screen, setScreen] = useState<TerminalScreen>();
  const [state, setState] = useState<TerminalState>({ kind: 'starting' });
  const { sharing } = useSharing();
  const wanted = useLayout(({ pane, restored }) => pane === 'terminal' && !restored);
  const running = state.kind === 'running' ? screen?.terminal : undefined;

  useEffect(() => {
    if (!element.current) return;
    const opened = new TerminalScreen(element.current, checkout, setState);
    setScreen(opened);
    void opened.connect();
    return () => opened.close();
  }, [checkout]);

  useEffect(() => {
    if (wanted) running?.focus();
  }, [running, wanted]);

  useEffect(() => {
    if (!running || !sharing) return;
    // A frame later, because sending `/shell` puts the focus back in the composer.
    requestAnimationFrame(() => running.focus());
    const command = takeCommand();
    if (command) void attempt(client.request('shell/run', { ...checkout, command }));
    return keepAttached(running);
  }, [running, sharing, checkout]);

  // A command runs now or never: a shell that has ended is started for it, and one that cannot start drops it.
  const startIfEnded = useEffectEvent(() => state.kind === 'ended' && screen?.connect());
  useEffect(() => {
    if (sharing) void startIfEnded();
  }, [sharing]);
  useEffect(() => {
    if (state.kind === 'ended') takeCommand();
  }, [state]);

  async function restart() {
    await client.request('shell/closeTerminal', checkout);
    await screen?.connect();
  }

  function addToMessage() {
    if (screen) attachOnce(screen.terminal);
    focusComposer();
  }

  const usual = `Your own shell, outside the sandbox. ${shortcutLabel(terminalKey)} leaves it.`;
  const status = state.kind === 'ended' ? state.why : sharing ? 'This goes with your next message.' : usual;
  return (
    <>
      <div className="toolbar">
        <span className="grow small muted" role="status">
          {status}
        </span>
        {sharing && running ? (
          <Button variant="ghost" size="small" onClick={stopSharing}>
            Stop adding
          </Button>
        ) : (
          <IconButton icon={MessageSquarePlus} label="Add to the message" onClick={addToMessage} />
        )}
        <IconButton icon={RotateCw} label="Start a new shell" onClick={() => attempt(restart)} />
      </div>
      <div className="terminal-frame" data-own-keys>
        <div ref={element} />
      </div>
    </>
  );
}

export default function TerminalPane() {
  const { workspace, session, worktree } = useCheckout();
  // All sessions in the project's own folder share one terminal, which stays as it is when another is opened.
  const inWorktree = worktree && session;
  const checkout = useMemo(() => ({ workspace, session: inWorktree, worktree }), [workspace, inWorktree, worktree]);
  const id = checkoutId(checkout);
  const visible = useLayout(({ pane }) => pane === 'terminal');
  // The pane stays mounted when another checkout is shown, which must not start a shell there by itself.
  const [wanted, setWanted] = useState<string>();
  if (visible && wanted !== id) setWanted(id);
  return id && id === wanted ? <CheckoutTerminal key={id} checkout={checkout} /> : null;
}
