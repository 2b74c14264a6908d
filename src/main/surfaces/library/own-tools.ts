import type { z } from 'zod';
import { UsageError } from '../../../shared/errors.ts';
import { unlessAborted } from '../../concurrency/timing.ts';
import { refuseBuiltInNames } from '../../tools/catalog.ts';
import { outsideTool } from '../../tools/declaration.ts';
import type { Tool } from '../../tools/tool.ts';
import type { ownTool } from './options.ts';

/** The tools that an embedding program adds. Stop does not wait for one that ignores its signal. */
export async function ownTools(declared: z.output<typeof ownTool>[]): Promise<Tool[]> {
  const names = declared.map(({ name }) => name);
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated) throw new UsageError(`Two tools are named ${repeated}.`);
  await refuseBuiltInNames(names);
  return declared.map((tool) =>
    outsideTool(tool, { target: 'library', summary: `Run ${tool.name}` }, (args, { checkout, signal }) =>
      unlessAborted(Promise.resolve(tool.run(args, { root: checkout.root, signal })), signal),
    ),
  );
}
