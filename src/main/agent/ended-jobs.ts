import { jobsOf } from '../checkout/shell/jobs.ts';
import type { Run } from '../pipeline/run.ts';

const lastLines = 20;
const lastCharacters = 2000;

/** Tells the model, once, of each background job of its session that has ended since it last looked. */
export function tellOfEndedJobs(run: Run): void {
  for (const job of jobsOf(run.checkout).endedUntold(run.session)) {
    const { id, line, state, exitCode } = job.summary;
    const ending = state === 'exited' && exitCode !== null ? `ended with exit code ${exitCode}` : 'was killed';
    const tail = job.tail().split('\n').slice(-lastLines).join('\n').slice(-lastCharacters).toWellFormed();
    const output = tail ? `Its last lines (job_output has more):\n${tail}` : 'It printed nothing.';
    const text = `Background job ${id} (${line.slice(0, 200)}) ${ending}. ${output}`;
    run.record({ type: 'note', title: `Job ${id} ${ending}`, text });
  }
}
