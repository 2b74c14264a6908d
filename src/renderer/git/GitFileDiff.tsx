import { FileQuestion, FileText, Minus, Plus, Undo2 } from 'lucide-react';
import { useEffect, useEffectEvent, useMemo } from 'react';
import type { LineComment } from '../../shared/drafts.ts';
import { type GitDiff, type GitFile, isOutsideProject } from '../../shared/git.ts';
import { draftOf } from '../../shared/hunks.ts';
import type { Finding } from '../../shared/views.ts';
import { useLastAnswer, useRequest } from '../app/use-request.ts';
import { HunkView, useHunks } from '../review/HunkView.tsx';
import { diffKeys, useDiffKeys } from '../review/keys.ts';
import { useCheckout, useOnDiskChange } from '../state/checkout.ts';
import { openFile } from '../state/layout.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { EmptyState } from '../ui/EmptyState.tsx';
import { Tooltip } from '../ui/Overlays.tsx';
import { discard, stage, unstage } from './actions.ts';
import type { Section } from './ChangeTree.tsx';

export interface GitFileDiffProps {
  /** Give it a new `key` when the file or the comparison changes. */
  file: Pick<GitFile, 'path' | 'from'>;
  of: Section['of'];
  /** Remarks to mark in the text. */
  comments?: LineComment[];
  /** A new object goes to its line again. */
  reveal?: LineComment;
}

/** The file may have changed since a comment was made, so it goes to the nearest line that still has its quote. */
function lineOf({ line, quote }: LineComment, text: string): number {
  const same = text.split('\n').flatMap((each, index) => (quote && each.slice(0, 1000) === quote ? index + 1 : []));
  return same.sort((a, b) => Math.abs(a - line) - Math.abs(b - line))[0] ?? line;
}

function markOf(comment: LineComment, text: string): Finding {
  return { file: comment.path, line: lineOf(comment, text), rule: '', severity: 'info', message: comment.text };
}

function TextDiff({
  file,
  of,
  comments,
  reveal,
  diff,
}: GitFileDiffProps & { diff: Exclude<GitDiff, { reason: string }> }) {
  const { path, from } = file;
  const { original, modified, version, byHunk, note } = diff;
  const hunks = useHunks(useMemo(() => draftOf(original, modified), [original, modified]));
  const errors = useMemo(() => comments?.map((comment) => markOf(comment, modified)), [comments, modified]);
  const show = useEffectEvent((comment: LineComment) => hunks.goToLine(lineOf(comment, modified), false));
  useEffect(() => reveal && show(reveal), [reveal]);

  const selection = (hunk: number) => ({ path, from, hunk, version });
  const [verb, icon, move] =
    of === 'staged' ? (['Unstage', Minus, unstage] as const) : (['Stage', Plus, stage] as const);
  const canDiscard = byHunk && of === 'unstaged';
  useDiffKeys({
    keep: () => byHunk && move(selection(hunks.current)),
    drop: () => canDiscard && discard(selection(hunks.current)),
  });
  const controls = (hunk: number) => (
    <>
      {byHunk && (
        <Tooltip text={`${verb} this hunk`} shortcut={diffKeys.keep}>
          <Button once variant="ghost" size="small" icon={icon} onClick={() => move(selection(hunk))}>
            {verb}
          </Button>
        </Tooltip>
      )}
      {canDiscard && (
        <Tooltip text="Discard this hunk" shortcut={diffKeys.drop}>
          <Button once variant="ghost" size="small" icon={Undo2} onClick={() => discard(selection(hunk))}>
            Discard
          </Button>
        </Tooltip>
      )}
    </>
  );
  return (
    <>
      <HunkView {...{ path, original, hunks, controls, errors }}>
        {!isOutsideProject({ path }) && (
          <IconButton icon={FileText} label="Open the file" onClick={() => openFile(path, hunks.cursor.line)} />
        )}
      </HunkView>
      {note && <p className="pane-note small muted">{note}</p>}
    </>
  );
}

export default function GitFileDiff(props: GitFileDiffProps) {
  const { file, of } = props;
  const params = { ...useCheckout(), path: file.path, from: file.from, of };
  const { data, error, reload } = useRequest('git/diff', params, [], { poll: true });
  const diff = useLastAnswer(error ? { reason: error } : data);
  useOnDiskChange(reload);
  if (diff?.reason === undefined) return diff && <TextDiff {...props} diff={diff} />;
  return (
    <EmptyState icon={FileQuestion} title="There is no text to compare">
      {diff.reason}
    </EmptyState>
  );
}
