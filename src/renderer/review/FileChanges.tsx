import { FileQuestion, MessageSquarePlus, Undo2 } from 'lucide-react';
import { useMemo } from 'react';
import type { NetChange, Sides } from '../../shared/changes.ts';
import { draftOf } from '../../shared/hunks.ts';
import { Button } from '../ui/Button.tsx';
import { EmptyState } from '../ui/EmptyState.tsx';
import { Tooltip } from '../ui/Overlays.tsx';
import { beginComment, LineComments } from './Comments.tsx';
import { HunkView, useHunks } from './HunkView.tsx';
import { diffKeys, useDiffKeys } from './keys.ts';
import { useTexts } from './use-changes.ts';

interface FileChangesProps {
  file: NetChange;
  /** Absent while no hunk can be reverted. */
  revert?(hunk: number): void;
}

function TextChanges({ file: { path, overtaken }, revert, texts }: FileChangesProps & { texts: Sides }) {
  const { original, modified } = texts;
  const hunks = useHunks(useMemo(() => draftOf(original, modified), [original, modified]));
  const { side, line } = hunks.cursor;
  const comment = () => beginComment({ path, side, line }, texts[side].split('\n', line).at(-1) ?? '');
  useDiffKeys({ drop: () => revert?.(hunks.current), comment });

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
          <Button variant="ghost" size="small" icon={MessageSquarePlus} onClick={comment}>
            {`Comment on line ${line}`}
          </Button>
        </Tooltip>
      </HunkView>
      <LineComments path={path} onReveal={hunks.goToLine} />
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
