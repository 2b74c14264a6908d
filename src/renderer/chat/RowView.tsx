import { FoldVertical, Pencil, StickyNote } from 'lucide-react';
import { memo, useMemo } from 'react';
import { type Row, rowsOf, sameRow } from '../../shared/rows.ts';
import { resultInUserWords } from '../../shared/tool-labels.ts';
import type { CallItem } from '../../shared/transcript.ts';
import { levelTones } from '../../shared/wording.ts';
import { client } from '../app/client.ts';
import { contributed, Slots } from '../app/features.ts';
import { ensureSession, eventAt, useBusy, useSession } from '../state/session.ts';
import { Button } from '../ui/Button.tsx';
import { Callout } from '../ui/Callout.tsx';
import { InlineEditor, useInlineEdit } from '../ui/InlineEditor.tsx';
import { Markdown } from '../ui/Markdown.tsx';
import { AssistantMessage } from './AssistantMessage.tsx';
import { ApprovalCard } from './cards/ApprovalCard.tsx';
import { CallView } from './cards/CallView.tsx';
import { Output } from './cards/Output.tsx';
import { Fold } from './Fold.tsx';
import { QuietRunView } from './QuietRun.tsx';
import { TurnEndView } from './TurnEnd.tsx';
import { UserMessage } from './UserMessage.tsx';

async function saveSummary(summary: string) {
  await client.request('sessions/editSummary', { session: await ensureSession(), summary });
}

/** Only the latest summary reaches the model, so only that one can be edited. */
function Summary({ id, text, editable }: { id: string; text: string; editable: boolean }) {
  const edit = useInlineEdit(`summary.${id}`, text);
  const editing = edit.text !== undefined;
  const latest = useSession(
    ({ transcript }) => transcript.items.findLast(({ kind }) => kind === 'summary')?.key === id,
  );
  const busy = useBusy();
  return (
    <Fold
      id={id}
      initially={editing || undefined}
      icon={<FoldVertical />}
      label="Compacted: the model now has a summary of what came before"
    >
      {editing ? (
        <InlineEditor label="Summary" edit={edit} original={text} verb="Save" save={saveSummary} />
      ) : (
        <Markdown text={text} />
      )}
      {editable && latest && !editing && (
        <div>
          <Button size="small" icon={Pencil} disabled={busy} onClick={edit.open}>
            Edit summary
          </Button>
        </div>
      )}
    </Fold>
  );
}

function Thread({ call }: { call: CallItem }) {
  const pending = useSession(({ live }) => live.pending);
  const rows = useMemo(() => rowsOf(call.children, pending), [call.children, pending]);
  return rows.map((row) => <RowView key={row.key} row={row} nested />);
}

function Checks({ seq }: { seq: number }) {
  const event = useMemo(() => eventAt(seq, 'checked'), [seq]);
  return event && <Slots slots={contributed('checkReports')} props={{ event }} />;
}

export const RowView = memo(
  function RowView({ row, nested }: { row: Row; nested?: boolean }) {
    switch (row.kind) {
      case 'user':
        return nested ? <p className="thread-prompt">{row.text}</p> : <UserMessage item={row} />;
      case 'assistant':
        return <AssistantMessage item={row} />;
      case 'quiet':
        return <QuietRunView run={row} />;
      case 'call':
        return <CallView call={row} thread={row.children.length > 0 && <Thread call={row} />} />;
      case 'waiting':
        return <ApprovalCard pending={row.pending} />;
      case 'note':
        return (
          <Fold id={row.key} icon={<StickyNote />} label={row.title}>
            <Output text={resultInUserWords(row)} boxed />
          </Fold>
        );
      case 'notice':
        return <Callout tone={levelTones[row.level]}>{row.text}</Callout>;
      case 'summary':
        return <Summary id={row.key} text={row.text} editable={!nested} />;
      case 'checks':
        return <Checks seq={row.seq} />;
      case 'turn_end':
        return !nested && <TurnEndView item={row} />;
    }
  },
  (before, after) => sameRow(before.row, after.row),
);
