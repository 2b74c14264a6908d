import { type CheckVerdict, maxSendBacks } from '../../shared/checks.ts';
import type { Run } from '../pipeline/run.ts';

export interface Gate {
  /** For when the model ends a turn that changed files. After `again` the model has a note, and must go on. */
  check(): Promise<'again' | CheckVerdict>;
  /** For when the user has sent a message. */
  reset(): void;
}

function isOn({ settings: { gate, disable } }: Run): boolean {
  return gate.enabled && gate.checkers.length > 0 && !disable.includes('checks');
}

export function createGate(run: Run): Gate {
  let sentBack = 0;
  return {
    async check() {
      if (!isOn(run)) return 'unchecked';
      const { runRound, sendBack, stillRed } = await import('./round.ts');
      const { results, verdict } = await runRound(run);
      if (verdict !== 'red') return verdict;
      if (sentBack === maxSendBacks) {
        run.record(stillRed(results));
        return verdict;
      }
      sentBack += 1;
      run.record(sendBack(results, sentBack));
      return 'again';
    },
    reset() {
      sentBack = 0;
    },
  };
}

/** Awaited before anything that may change files, so that the gate can learn what fails already. */
export async function beforeChange(run: Run): Promise<void> {
  if (isOn(run)) await (await import('./baseline.ts')).takeBaseline(run);
}
