import { FileQuestion, MessageSquarePlus, Undo2 } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { NetChange, Sides } from '../../shared/changes.ts';
import { draftOf } from '../../shared/hunks.ts';
import { attach, focusComposer } from '../state/draft.ts';
import { Button } from '../ui/Button.tsx';
import { EmptyState } from '../ui/EmptyState.tsx';
import { InlineEditor } from '../ui/InlineEditor.tsx';
import { Tooltip } from '../ui/Overlays.tsx';
import type { Cursor } from './editor/DiffEditor.tsx';
import { HunkView, useHunks } from './HunkView.tsx';
import { diffKeys, useDiffKeys } from './keys.ts';
import { useTexts } from './use-changes.ts';

interface FileChangesProps {
  file: NetChange;
  /** Absent while no hunk can be reverted. */
  revert?(hunk: number): void;
}

function Comment({ path, at, texts, onClose }: { path: string; at: Cursor; texts: Sides; onClose(): void }) {
  const label = `Comment on ${path}:${at.line}${at.side === 'original' ? ' before the change' : ''}`;
  const quoted = texts[at.side].split('\n', at.line).at(-1)?.slice(0, 1000) ?? '';
  async function save(comment: string) {
    attach({ label, text: `> ${quoted}\n${comment}` });
    focusComposer();
  }
  return (
    <div className="stack line-comment">
      <p className="truncate mono muted">{`${at.line}  ${quoted.trim()}`}</p>
      <InlineEditor
        label={label}
        text=""
        verb="Add"
        hint="It goes with your next message."
        save={save}
        onClose={onClose}
      />
    </div>
  );
}

function TextChanges({ file: { path, overtaken }, revert, texts }: FileChangesProps & { texts: Sides }) {
  const { original, modified } = texts;
  const hunks = useHunks(useMemo(() => draftOf(original, modified), [original, modified]));
  const [commenting, setCommenting] = useState(false);
  useDiffKeys({ drop: () => revert?.(hunks.current), comment: () => setCommenting(true) });

  const controls = (hunk: number) => (
    <Tooltip text="Revert this hunk" shortcut={diffKeys.drop}>
      <Button once variant="ghost" size="small" icon={Undo2} disabled={!revert} onClick={() => revert?.(hunk)}>
        Revert
      </Button>
    </Tooltip>
  );
  return (
    <>
      <HunkView {...{ path, original, hunks, controls }}>
        <Tooltip text="Comment on the line that the cursor is in" shortcut={diffKeys.comment}>
          <Button variant="ghost" size="small" icon={MessageSquarePlus} onClick={() => setCommenting(true)}>
            {`Comment on line ${hunks.cursor.line}`}
          </Button>
        </Tooltip>
      </HunkView>
      {commenting && <Comment path={path} at={hunks.cursor} texts={texts} onClose={() => setCommenting(false)} />}
      {overtaken && (
        <p className="pane-note small muted">
          This is the change as it was made. The same lines have changed again since.
        </p>
      )}
    </>
  );
}

export function FileChanges(props: FileChangesProps) {
  const texts = useTexts(props.file.before, props.file.after);
  if (texts?.reason === undefined) return texts && <TextChanges {...props} texts={texts} />;
  return (
    <EmptyState icon={FileQuestion} title="There is no text to compare">
      {texts.reason}
    </EmptyState>
  );
}
