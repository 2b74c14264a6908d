import { noUsage } from '../../shared/messages.ts';
import { secretsOf } from '../checkout/secrets/secrets.ts';
import { openModel } from '../models/open.ts';
import { maskerFor } from '../pipeline/masking.ts';
import type { Run } from '../pipeline/run.ts';
import { textTokens } from './context/size.ts';
import type { ModelRequests } from './requests.ts';

/** `Run.askModel`. `beforeRequest` may refuse to send it. */
export async function askModel(
  sender: { run: Run; requests: ModelRequests; beforeRequest(): void },
  ...[system, prompt, options = {}]: Parameters<Run['askModel']>
): Promise<string> {
  const { run } = sender;
  await secretsOf(run.checkout).ready(run.signal);
  const text = maskerFor(run).text(prompt);
  const { signal: limit = run.signal, isEnough, ...overrides } = options;
  const request = { system, messages: [{ role: 'user' as const, text }], tools: [], session: run.session };
  const reply = await sender.requests.watch(run, async (stop, listener) => {
    sender.beforeRequest();
    const model = await openModel({ ...run.settings, ...overrides }, run.checkout.config);
    const enough = new AbortController();
    let written = '';
    const completing = model.complete(
      { ...request, signal: AbortSignal.any([stop, limit, enough.signal]) },
      {
        ...listener,
        text(more) {
          listener.text?.(more);
          written += more;
          if (isEnough?.(written)) enough.abort();
        },
        discard() {
          written = '';
        },
      },
    );
    return completing.catch((error) => {
      if (!enough.signal.aborted || limit.aborted) throw error;
      // A server counts the tokens only at the end of a reply.
      return { text: written, usage: { ...noUsage, input: textTokens(system + text), output: textTokens(written) } };
    });
  });
  if (!reply) return askModel(sender, system, text, options);
  run.record({ type: 'spent', usage: reply.usage });
  return reply.text;
}
