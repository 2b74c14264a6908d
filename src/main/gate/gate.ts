import { type Evidence, maxSendBacks } from '../../shared/checks.ts';
import type { EventOf } from '../../shared/events.ts';
import { latestTurn } from '../../shared/turns.ts';
import { testLineOf } from '../code/checks/test-lines.ts';
import type { Approve, Run } from '../pipeline/run.ts';
import { commitToRemember, sinceBase, standingRound } from './base.ts';

export interface Gate {
  /** For when the model has no more to do. True means that it has a note, and must go on. */
  sendsBack(): Promise<boolean>;
  /** For when the user has sent a message. */
  reset(): void;
}

function isOn({ settings: { gate, disable } }: Run): boolean {
  return gate.enabled && gate.checkers.length > 0 && !disable.includes('checks');
}

function ranTests({ events, settings }: Run): boolean {
  const isTestRun = ({ tool, proposal }: EventOf<'proposed'>) =>
    proposal.kind === 'command' && (tool === 'test_run' || testLineOf(proposal.line) !== undefined);
  return (
    !settings.disable.includes('checks') &&
    latestTurn(events).some((event) => event.type === 'proposed' && isTestRun(event))
  );
}

/** `approve` asks the user about a host to which a check connects. */
export function createGate(run: Run, approve?: Approve): Gate {
  let sentBack = 0;
  return {
    async sendsBack() {
      const since = sinceBase(run.events);
      const changedNow = (since.steps.at(-1)?.seq ?? 0) > run.turn;
      const hasWork = since.steps.length > 0 || (since.setAside.length > 0 && isOn(run));
      if (!hasWork || (!changedNow && run.settings.mode !== 'build')) return false;
      if (!isOn(run)) {
        if (ranTests(run)) await (await import('./round.ts')).countModelRuns(run);
        return false;
      }
      const standing = changedNow || sentBack > 0 ? undefined : standingRound(since);
      if (standing && standing.verdict !== 'red') return false;
      const { runRound, differsFromBase, repeatIfTrue, sendBack, stillRed } = await import('./round.ts');
      // The earlier changes may all have been undone.
      if (!changedNow && sentBack === 0 && !(await differsFromBase(run))) return false;
      if (standing && (await repeatIfTrue(run, standing))) return false;
      const { results, verdict } = await runRound(run, 'gate', approve);
      if (verdict !== 'red') return false;
      if (sentBack === maxSendBacks) {
        run.record(stillRed(results));
        return false;
      }
      sentBack += 1;
      run.record(sendBack(results, sentBack));
      return true;
    },
    reset() {
      sentBack = 0;
    },
  };
}

/** What a turn's last event says of the checks: the gate's last word, unless files changed after it. */
export async function checksAtEnd(run: Run, changedFiles: boolean) {
  const commit = await commitToRemember(run);
  const last = latestTurn(run.events).findLast(({ type }) => type === 'checked' || type === 'changed');
  if (last?.type === 'checked') return { commit, verdict: last.verdict, evidence: last.evidence };
  if (!changedFiles) return { commit };
  const why = isOn(run) ? 'The turn ended before its changes were checked' : 'Automatic checks are off';
  const evidence: Evidence = { summary: 'Not checked', runs: [], tests: [], totals: {}, settings: [], unknown: [why] };
  return { commit, verdict: 'unchecked' as const, evidence };
}
