import { FileDiff as FileDiffIcon } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { FileDiff } from '../../shared/changes.ts';
import { draftKeys } from '../../shared/drafts.ts';
import type { PendingApproval } from '../../shared/session.ts';
import { drawnFiles } from '../../shared/wording.ts';
import { AnswerButton, answerByKey } from '../chat/cards/answering.tsx';
import { DiagnosisChip } from '../chat/cards/Result.tsx';
import { focusComposer } from '../state/draft.ts';
import { useLayout } from '../state/layout.ts';
import { answerCard, useSession, useSessionDraft } from '../state/session.ts';
import { attempt } from '../state/toasts.ts';
import { EmptyState } from '../ui/EmptyState.tsx';
import { Switch } from '../ui/Input.tsx';
import { Tooltip } from '../ui/Overlays.tsx';
import { dropFile, keepFile, useReview } from './drafts.ts';
import { FileList } from './FileList.tsx';
import { FileReview } from './FileReview.tsx';
import { diffKeys, useDiffKeys, useFileKeys } from './keys.ts';

interface ReviewProps {
  card: PendingApproval;
  proposed: FileDiff[];
  /** The user asked for this card. A card that appears by itself never takes the focus. */
  asked: boolean;
}

function Review({ card: { id, diagnosis, checking }, proposed, asked }: ReviewProps) {
  const files = drawnFiles(proposed);
  const [path, setPath] = useState<string>();
  const file = useFileKeys(files, path, setPath);
  const { files: reviewed, revised } = useReview(id);
  const found = diagnosis?.state === 'checked' ? diagnosis.errors : undefined;
  const errors = useMemo(() => found?.filter((error) => error.file === file?.path) ?? [], [found, file?.path]);
  const noted = Boolean(useSessionDraft<string>(draftKeys.cardText(id))[0]?.trim());
  const answer = (approved: boolean) => attempt(answerCard(id, { approved }).then(focusComposer));
  // As on the card: with a note written, the key sends that note.
  useDiffKeys({ apply: () => answerByKey(() => answer(!noted)) });
  if (!file) return null;

  return (
    <>
      <FileList files={files} chosen={file} onChoose={setPath}>
        {(each) => (
          <Switch
            label={`Keep ${each.path}`}
            checked={!reviewed[each.path]?.dropped}
            onChange={(kept) => (kept ? keepFile : dropFile)(id, each.path)}
          />
        )}
      </FileList>
      <FileReview
        key={file.path}
        {...{ pending: id, file, errors }}
        before={file.before ?? proposed.find((other) => other.path === file.movedFrom)?.before ?? null}
        dropped={Boolean(reviewed[file.path]?.dropped)}
        focus={asked && path === undefined}
      />
      <footer className="toolbar pane-foot">
        {!revised && <DiagnosisChip {...{ diagnosis, checking }} />}
        <span className="grow truncate small muted">
          {revised ? 'Your version will be written.' : 'Nothing is written yet. You can type here.'}
        </span>
        {noted && (
          <Tooltip text="Refuse the change, and send the note on its card" shortcut={diffKeys.apply}>
            <AnswerButton size="small" onAnswer={() => answer(false)}>
              Send note
            </AnswerButton>
          </Tooltip>
        )}
        <Tooltip text="Approve the change as it stands here" shortcut={noted ? undefined : diffKeys.apply}>
          <AnswerButton variant="primary" size="small" onAnswer={() => answer(true)}>
            Apply
          </AnswerButton>
        </Tooltip>
      </footer>
    </>
  );
}

export default function ReviewPane() {
  const reviewing = useLayout((layout) => layout.reviewing);
  const waiting = useSession(({ live }) => live.pending).flatMap((card) =>
    card.kind === 'approval' && card.proposal.kind === 'changes' && card.proposal.files.length > 0
      ? { card, proposed: card.proposal.files }
      : [],
  );
  const shown = waiting.find(({ card }) => card.id === reviewing) ?? waiting.at(-1);
  if (shown) return <Review key={shown.card.id} {...shown} asked={shown.card.id === reviewing} />;
  return (
    <EmptyState icon={FileDiffIcon} title="Nothing to review">
      A change that waits for your approval appears here. Keep or drop each hunk, or retype it, before it is written.
    </EmptyState>
  );
}
