import { startChecks } from './checks.ts';
import { type Script, textOf } from './model-server.ts';
import type { Files } from './project.ts';
import { sums } from './sums.ts';
import type { TenonOptions } from './tenon.ts';

/** Tenon with the gate on, and by default only the tests in it. */
export async function gated(script: Script, gate = {}, files: Files = sums.files, options: TenonOptions = {}) {
  const settings = { disable: ['lsp'], gate: { enabled: true, checkers: ['test'], ...gate } };
  const tenon = await startChecks(files, { script, settings, ...options });
  const rounds = () => tenon.events.filter((event) => event.type === 'checked');
  return {
    ...tenon,
    verdicts: () => rounds().map(({ verdict }) => verdict),
    last: (checker: string) =>
      rounds()
        .at(-1)
        ?.results.find((result) => result.checker === checker),
    /** The last message of a request to the model. */
    told: (request: number) => textOf(tenon.model.requests.at(request)?.messages.at(-1) ?? { role: '' }),
    /** One more turn with these steps, and how it ended. */
    async play(...steps: Parameters<typeof tenon.model.push>) {
      tenon.model.push(...steps);
      return (await tenon.turn()).end;
    },
  };
}
