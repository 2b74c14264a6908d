import { z } from 'zod';
import type { JobLink } from '../../../shared/protocol/shell.ts';
import { type Job, jobsOf } from '../../checkout/shell/jobs.ts';
import { Deadline } from '../../concurrency/timing.ts';
import { defineTool, type Outcome } from '../tool.ts';

const schema = z.object({ id: z.union([z.string(), z.number()]) });

export const jobOutput = defineTool({
  name: 'job_output',
  description: "Read a background job's new output, and see whether it still runs.",
  schema: schema.extend({
    wait_seconds: z.number().min(0).max(600).optional().describe('First wait up to this long for it to end'),
  }),
  prepare({ id, wait_seconds: seconds }, { checkout, signal }) {
    const job = jobsOf(checkout).get(String(id).trim());
    return {
      proposal: { kind: 'read', activity: 'other', summary: `Read the output of job ${job.id}` },
      async apply() {
        if (seconds) await new Deadline(seconds, 'The job still runs.', signal).within(job.ended).catch(() => {});
        signal.throwIfAborted();
        return describeJob(job);
      },
    };
  },
});

export const jobKill = defineTool({
  name: 'job_kill',
  description: 'End a background job and all that it started.',
  schema,
  prepare({ id }, { checkout }) {
    const job = jobsOf(checkout).get(String(id).trim());
    return {
      proposal: { kind: 'read', activity: 'other', summary: `Ended job ${job.id}` },
      apply: () => job.kill().then(() => describeJob(job)),
    };
  },
});

function describeLink({ port, url }: JobLink, job: Job): string {
  const earlier = job.earlierJobOn(port);
  if (earlier) {
    return `Job ${earlier} listens on port ${port} too, so localhost:${port} still leads to job ${earlier}. This job is at ${url}. To replace job ${earlier}, end both with job_kill and start this one again.`;
  }
  const moved = new URL(url).port === String(port) ? '' : ' (that port is taken there; commands still use it)';
  return `Its port ${port} opens in the user's browser at ${url}${moved}`;
}

export async function describeJob(job: Job, event?: 'started'): Promise<Outcome> {
  await job.links.update();
  const { id, state, exitCode, links } = job.summary;
  const { output, notes } = await job.read();
  const status = {
    running: event
      ? `Started job ${id}. Use job_output (wait_seconds waits for its end) and job_kill with id "${id}".`
      : `Job ${id} is running.`,
    killed: `Job ${id} was killed.`,
    exited: `Job ${id} ended with exit code ${exitCode}.`,
  }[state];
  const printed = output.trimEnd() || (!event && 'No new output.');
  return {
    text: [status, ...links.map((link) => describeLink(link, job)), printed, ...notes].filter(Boolean).join('\n'),
    view: { kind: 'command', output, exitCode: state === 'exited' ? exitCode : null, job: id },
  };
}
