import type { Health } from '../../../shared/status.ts';
import { type Options, workspaceOf } from '../options.ts';
import { openLocation, outputOf, withClient } from './connect.ts';
import { exitCodes, print } from './print.ts';

const marks = { ok: '✓', missing: '-', broken: '✗' };

function line({ name, state, detail, remedy }: Health): string {
  return `  ${marks[state]} ${name}: ${detail}${remedy && state !== 'ok' ? `\n      ${remedy}` : ''}`;
}

/** Fails for what is set up and does not work, but not for what is only missing. */
export function doctorCommand(options: Options): Promise<number> {
  const asJson = outputOf(options).endsWith('json');
  return withClient(options, async (client) => {
    const id = await openLocation(client, workspaceOf(options));
    const all = await client.request('workspaces/doctor', { workspace: id });
    const sections = all.filter(({ lines }) => lines.length > 0);
    print(
      asJson
        ? JSON.stringify(sections)
        : sections.map(({ section, lines }) => [section, ...lines.map(line)].join('\n')).join('\n\n'),
    );
    return sections.some(({ lines }) => lines.some(({ state }) => state === 'broken'))
      ? exitCodes.failed
      : exitCodes.done;
  });
}
