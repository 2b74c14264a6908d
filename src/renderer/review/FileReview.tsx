import { Check, FileMinus, FileQuestion, FileX, X } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import type { FileDiff, Sides } from '../../shared/changes.ts';
import { choose, type Draft, draftOf, retype, stateOf } from '../../shared/hunks.ts';
import type { Finding } from '../../shared/views.ts';
import { Button } from '../ui/Button.tsx';
import { Chip } from '../ui/Chip.tsx';
import { EmptyState } from '../ui/EmptyState.tsx';
import { Findings } from '../ui/Findings.tsx';
import { Tooltip } from '../ui/Overlays.tsx';
import { dropFile, keepFile, saveDraft, useReview } from './drafts.ts';
import { FileEditor } from './editor/FileEditor.tsx';
import { HunkView, useHunks } from './HunkView.tsx';
import { diffKeys, useDiffKeys } from './keys.ts';
import { useTexts } from './use-changes.ts';

interface FileReviewProps {
  pending: string;
  file: FileDiff;
  /** What it is compared with: for a moved file, its text at the old place. */
  before: string | null;
  dropped: boolean;
  errors: Finding[];
  focus: boolean;
}

const choices = [
  { state: 'kept', word: 'Keep', icon: Check, tone: 'success', shortcut: diffKeys.keep },
  { state: 'dropped', word: 'Drop', icon: X, tone: 'danger', shortcut: diffKeys.drop },
] as const;

function TextReview({ pending, file: { path }, original, modified, errors, focus }: FileReviewProps & Sides) {
  const proposed = useMemo(() => draftOf(original, modified), [original, modified]);
  const draft = useReview(pending).files[path]?.draft ?? proposed;
  const hunks = useHunks(draft, focus);
  const save = (next: Draft) => saveDraft(pending, path, next, modified);
  const decide = (hunk: number, state: 'kept' | 'dropped') => {
    save(choose(draft, hunk, state));
    hunks.setCurrent(hunk);
  };
  useDiffKeys({ keep: () => decide(hunks.current, 'kept'), drop: () => decide(hunks.current, 'dropped') });

  const controls = (index: number) => {
    const hunk = draft.hunks[index];
    const now = hunk && stateOf(draft, hunk);
    return (
      <>
        {choices.map(({ state, word, icon, tone, shortcut }) => (
          <Tooltip key={state} text={`${word} this hunk`} shortcut={shortcut}>
            <Button
              {...{ variant: 'ghost', size: 'small', icon, tone: now === state ? tone : undefined }}
              aria-pressed={now === state}
              onClick={() => decide(index, state)}
            >
              {word}
            </Button>
          </Tooltip>
        ))}
        {now === 'changed' && <Chip tone="accent">Edited</Chip>}
      </>
    );
  };
  return (
    <>
      <HunkView
        {...{ path, original, hunks, controls }}
        errors={draft === proposed ? errors : undefined}
        onChange={(text) => save(retype(draft, text))}
      />
      {errors.length > 0 && (
        <section className="review-errors" aria-label="New errors">
          <Findings findings={errors} onOpen={(_, line) => hunks.goToLine(line)} />
        </section>
      )}
    </>
  );
}

/** A file without hunks to choose from is kept or dropped as a whole. */
function WholeFile({ pending, file, children }: FileReviewProps & { children: ReactNode }) {
  useDiffKeys({ keep: () => keepFile(pending, file.path), drop: () => dropFile(pending, file.path) });
  return children;
}

function Deletion({ file, original }: { file: FileDiff; original: string }) {
  return (
    <>
      <div className="toolbar diff-toolbar">
        <Chip tone="danger" icon={FileMinus}>
          All of this will be deleted
        </Chip>
      </div>
      <FileEditor text={original} place={file} />
    </>
  );
}

export function FileReview(props: FileReviewProps) {
  const { file, before, dropped } = props;
  const texts = useTexts(before, file.after);
  if (texts && texts.reason === undefined && file.after && !dropped) return <TextReview {...props} {...texts} />;
  return (
    <WholeFile {...props}>
      {dropped ? (
        <EmptyState icon={FileX} title="This file is dropped">
          It stays as it is. Switch it on in the list to keep its change.
        </EmptyState>
      ) : texts?.reason === undefined ? (
        texts && <Deletion file={file} original={texts.original} />
      ) : (
        <EmptyState icon={FileQuestion} title="There is no text to compare">
          {texts.reason}
        </EmptyState>
      )}
    </WholeFile>
  );
}
