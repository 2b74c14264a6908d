import { CircleCheck, CircleDashed, CircleX } from 'lucide-react';
import type { SessionSummary } from '../../shared/session.ts';
import { verdictRemark } from '../../shared/wording.ts';

const icons = { green: CircleCheck, red: CircleX, unchecked: CircleDashed };

/** The second line of a worktree session's row: its branch, and what the checks said. */
export function SessionDetail({ session: { worktree, verdict, status } }: { session: SessionSummary }) {
  if (!worktree) return null;
  const { branch, state, attempt, merged, unmerged } = worktree;
  const words = [
    attempt && `#${attempt.number}`,
    merged && unmerged === 0 && 'Merged',
    branch ?? (state === 'removed' ? !merged && 'Worktree removed' : 'Worktree'),
  ];
  const Icon = verdict && status === 'idle' && state === 'present' && icons[verdict];
  const remark = verdict && verdictRemark(verdict);
  return (
    <span className="row session-detail">
      <span className="grow truncate">{words.filter(Boolean).join(' · ')}</span>
      {Icon && <Icon className="toned" data-tone={remark?.tone} role="img" aria-label={remark?.text} />}
    </span>
  );
}
