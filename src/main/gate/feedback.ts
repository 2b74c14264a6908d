import { type CheckResult, maxSendBacks } from '../../shared/checks.ts';
import type { EventBody } from '../../shared/events.ts';
import { listFindings } from '../code/checks/report.ts';

const findingsCharacters = 18_000;

const blockers = (results: CheckResult[]) => results.filter(({ blocking, state }) => blocking && state === 'failed');

export function sendBack(results: CheckResult[], attempt: number): EventBody {
  const failed = blockers(results);
  const sections = failed.map(({ checker, summary, findings, total, tail }) => {
    const rows = listFindings(findings, total, findingsCharacters / failed.length);
    return [`${checker}: ${summary}`, ...rows, ...(tail ? ['End of the output:', tail] : [])].join('\n');
  });
  const text = [
    `The project's checks failed after your changes (${attempt} of ${maxSendBacks}), so the turn is not done.`,
    ...sections,
    'Mend the cause. Do not weaken or remove a check to get past it. The checks run again when you finish.',
  ].join('\n\n');
  return { type: 'note', title: `Failures sent back, ${attempt} of ${maxSendBacks}`, text };
}

export function stillRed(results: CheckResult[]): EventBody {
  const names = blockers(results).map(({ checker }) => checker);
  const text = `The turn is still red (${names.join(', ')}) after the failures went back ${maxSendBacks} times.`;
  return { type: 'notice', level: 'error', text };
}
