import { Bot } from 'lucide-react';
import type { KeyboardEvent } from 'react';
import { draftKeys } from '../../../shared/drafts.ts';
import { revealed } from '../../../shared/escape.ts';
import type { Grant } from '../../../shared/proposal.ts';
import type { Decision, PendingApproval } from '../../../shared/session.ts';
import { findCall } from '../../../shared/transcript.ts';
import { grantSubject, specialReason } from '../../../shared/wording.ts';
import { useReview } from '../../review/drafts.ts';
import { focusComposer } from '../../state/draft.ts';
import { openReview } from '../../state/layout.ts';
import { answerCard, useSession, useSessionDraft } from '../../state/session.ts';
import { attempt } from '../../state/toasts.ts';
import { Button, MenuButton } from '../../ui/Button.tsx';
import { Chip } from '../../ui/Chip.tsx';
import { pressed } from '../../ui/keys.ts';
import { Menu, MenuItem, MenuLabel, MenuSeparator } from '../../ui/Menu.tsx';
import { Tooltip } from '../../ui/Overlays.tsx';
import { BotName } from '../AssistantMessage.tsx';
import { AnswerButton, answerByKey } from './answering.tsx';
import { ProposalBody, ProposalTitle } from './ProposalView.tsx';
import { RehearsalOffer, rehearsalAdvice } from './Rehearsal.tsx';
import { DiagnosisChip, NewErrors } from './Result.tsx';

export const cardKeys = { approve: 'Mod+Enter', deny: 'Mod+Shift+Backspace', review: 'Mod+Shift+D' };

function AlwaysAllow({ grant, settle }: { grant: Grant; settle(decision: Decision): void }) {
  return (
    <Menu align="end" trigger={<MenuButton size="medium">Always allow</MenuButton>}>
      <MenuLabel>
        <span className="grant">{revealed(grantSubject(grant))}</span>
      </MenuLabel>
      <MenuItem onSelect={() => settle({ approved: true, always: 'session' })}>In this session</MenuItem>
      <MenuItem onSelect={() => settle({ approved: true, always: 'project' })}>In this project</MenuItem>
      {grant.wider && (
        <>
          <MenuSeparator />
          <MenuLabel>
            <span className="grant">Or {grantSubject(grant.wider)}</span>
          </MenuLabel>
          {(['session', 'project'] as const).map((always) => (
            <MenuItem key={always} onSelect={() => settle({ approved: true, always, wider: true })}>
              {`All of them, in this ${always}`}
            </MenuItem>
          ))}
        </>
      )}
    </Menu>
  );
}

/** Tells apart the cards of sub-agents that work side by side. */
function AskedBy({ thread }: { thread: string }) {
  const parent = useSession(({ transcript }) => findCall(transcript.items, thread)?.proposal);
  const asker = parent?.kind === 'read' ? parent.summary : 'From a script';
  return (
    <p className="row small muted card-asker">
      <Bot />
      <span className="truncate" title={asker}>
        {asker}
      </span>
    </p>
  );
}

/** It never takes the focus, so a key meant for the message cannot answer it. */
export function ApprovalCard({ pending }: { pending: PendingApproval }) {
  const { id, tool, proposal, grant, diagnosis, checking, bot, thread } = pending;
  const reason = specialReason(pending);
  const rehearsal = proposal.kind === 'changes' ? proposal.rehearsal : undefined;
  const [note = '', setNote] = useSessionDraft<string>(draftKeys.cardText(id));
  const { revised } = useReview(id);
  const settle = (decision: Decision) => attempt(answerCard(id, decision).then(focusComposer));
  const deny = () => settle({ approved: false, note: note.trim() || undefined });
  const approve = () => settle({ approved: true });

  /** A key pressed in a card is for that card, and with a note written, no key approves. */
  function onKeyDown(event: KeyboardEvent) {
    const written = note.trim() !== '';
    const sendsNote = written && event.target instanceof HTMLInputElement;
    const denies = pressed(event, cardKeys.deny) || (sendsNote && pressed(event, 'Enter'));
    if (!denies && !pressed(event, cardKeys.approve)) return;
    event.preventDefault();
    if (sendsNote && !event.repeat) void deny();
    else if (!event.repeat) answerByKey(denies || written ? deny : approve);
  }

  return (
    <article className="card card-waiting" aria-label="Waiting for approval" onKeyDown={onKeyDown}>
      <header className="card-head">
        <ProposalTitle proposal={proposal} tool={tool} open />
        <BotName name={bot} />
        <span className="row card-outcome">
          {rehearsal?.exitCode ? <Chip tone="danger">{`Exit ${rehearsal.exitCode}`}</Chip> : null}
          {revised ? (
            <Chip tone="accent">Your version will be written</Chip>
          ) : (
            <DiagnosisChip {...{ diagnosis, checking }} />
          )}
        </span>
      </header>
      {thread && !bot && <AskedBy thread={thread} />}
      <ProposalBody proposal={proposal} pending={id} />
      <NewErrors diagnosis={diagnosis} />
      {proposal.kind === 'command' && tool === 'run_command' && <RehearsalOffer command={proposal} />}
      <footer className="card-foot">
        {rehearsal && <p className="small muted card-reason">{rehearsalAdvice(rehearsal, revised)}</p>}
        {reason && <p className="small muted card-reason">{reason}</p>}
        <input
          className="card-note"
          aria-label="Note for a denial"
          placeholder="Or say what to do instead…"
          value={note}
          onChange={(event) => setNote(event.target.value)}
        />
        <div className="row card-buttons">
          {grant && <AlwaysAllow grant={grant} settle={settle} />}
          {proposal.kind === 'changes' && proposal.files.length > 0 && (
            <Tooltip text="Open the whole diff, and keep or drop each part" shortcut={cardKeys.review}>
              <Button onClick={() => openReview(id)}>Review</Button>
            </Tooltip>
          )}
          <Tooltip text="Refuse it" shortcut={cardKeys.deny}>
            <AnswerButton onAnswer={deny}>Deny</AnswerButton>
          </Tooltip>
          <Tooltip text="Allow it once" shortcut={cardKeys.approve}>
            <AnswerButton variant="primary" onAnswer={approve}>
              Approve
            </AnswerButton>
          </Tooltip>
        </div>
      </footer>
    </article>
  );
}
