import type { Health } from '../../../shared/status.ts';
import { type Options, workspaceOf } from '../options.ts';
import { openLocation, outputOf, withClient } from './connect.ts';
import { exitCodes, print, say } from './print.ts';

const marks = { ok: '✓', missing: '-', broken: '✗' };

function line({ name, state, detail, remedy }: Health): string {
  return `  ${marks[state]} ${name}: ${detail}${remedy && state !== 'ok' ? `\n      ${remedy}` : ''}`;
}

/** Fails for what keeps Tenon or a part that is set up from working, but not for an optional part that is missing. */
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
    const broken = sections.flatMap(({ lines }) => lines.filter(({ state }) => state === 'broken'));
    for (const { name, detail } of broken) say(`tenon: ${name}: ${detail}`);
    return broken.length > 0 ? exitCodes.failed : exitCodes.done;
  });
}
