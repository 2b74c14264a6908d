import type { EventBody } from '../../shared/events.ts';
import type { ToolGroupName } from '../../shared/modes.ts';
import { findMask, Masker } from '../checkout/secrets/masker.ts';
import { secretsOf } from '../checkout/secrets/secrets.ts';
import { decide } from '../policy/decide.ts';
import { secretRequirements } from '../policy/requirements.ts';
import type { PreparedAction } from '../tools/tool.ts';
import { verdictFor } from './authorize.ts';
import type { Call, Run } from './run.ts';

type Reader = Pick<Run, 'checkout' | 'permissions' | 'settings'>;

const maskNothing = new Masker([]);

/** Masks the values of the protected files that no rule allows, apart from those in `approved`. */
export function maskerFor(run: Reader, approved: string[] = []): Masker {
  const secrets = secretsOf(run.checkout);
  if (secrets.isEmpty) return maskNothing;
  const [rules, { mode }] = [run.permissions.rules(), run.settings];
  const isAllowed = (file: string) =>
    secretRequirements([file]).every((requirement) => decide(requirement, rules, mode).policy === 'allow');
  return secrets.masker((file) => approved.includes(file) || isAllowed(file));
}

/** As `maskerFor`, once the protected files have been read in this turn. `text` is what it is wanted for. */
export async function readyMasker(run: Run, text = ''): Promise<Masker> {
  await secretsOf(run.checkout).readyFor(text, run.signal);
  return maskerFor(run);
}

/** The protected files that the user let this one call show, by approving its card. */
export async function approvedSecretFiles({ proposal }: PreparedAction, call: Call): Promise<string[]> {
  if (!secretsOf(call.run.checkout).hasFiles) return [];
  const verdict = await verdictFor(proposal, call, call.run);
  return (verdict.policy === 'ask' && verdict.secretFiles) || [];
}

/** Masks the user's messages, and what Tenon adds to a session by itself. Results are masked by the pipeline. */
export function maskEvent<Event extends EventBody>(event: Event, run: Reader): Event {
  if (event.type === 'user') {
    const { text, context, attachments } = event;
    return { ...event, ...maskerFor(run).data(context ? { text, context, attachments } : { text }) };
  }
  return ['note', 'notice', 'checked', 'job_ended'].includes(event.type) ? maskerFor(run).data(event) : event;
}

/** Reads the protected files before a program runs and again after it, each time while a checkpoint is taken. */
export function withCurrentSecrets(action: PreparedAction, { checkout }: Run): PreparedAction {
  const secrets = secretsOf(checkout);
  const before = secrets.update({ everywhere: true });
  return { ...action, apply: () => before.then(() => action.apply()).finally(() => void secrets.update()) };
}

/** These tools only look or talk, so a mask does no harm there. */
const mayHoldMask: ToolGroupName[] = ['files', 'search', 'clarify', 'agent'];

/** A mask that is written or run would replace the real value. */
export function refuseMask(args: unknown, group: ToolGroupName): void {
  const mask = mayHoldMask.includes(group) ? undefined : findMask(JSON.stringify(args) ?? '');
  if (!mask) return;
  throw new Error(
    `Nothing was done: this holds ${mask}, which is a mask and not the real value. ` +
      'Leave that value as it is and edit only the text around it, or have the program load it from its file.',
  );
}
