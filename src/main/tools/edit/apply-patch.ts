import { z } from 'zod';
import { messageOf } from '../../../shared/errors.ts';
import { filesOf } from '../../checkout/files/files.ts';
import { defineTool } from '../tool.ts';

export const applyPatch = defineTool({
  name: 'apply_patch',
  description:
    'Change many files, all or nothing. Between "*** Begin Patch" and "*** End Patch": "*** Add File: p" and +lines; ' +
    '"*** Delete File: p"; "*** Update File: p", optional "*** Move to: p", and "@@" hunks of " ", "-", "+" lines.',
  everyday: true,
  schema: z.object({ patch: z.string() }),
  async prepare({ patch }, { checkout, known }) {
    const [{ parsePatch }, { planPatch }] = await Promise.all([
      import('../../checkout/files/patch/parse.ts'),
      import('../../checkout/files/patch/plan.ts'),
    ]);
    const { changes, report } = await planPatch(parsePatch(patch), filesOf(checkout), known()).catch((error) => {
      throw new Error(`No file was changed. ${messageOf(error)}`);
    });
    if (changes.length === 0) throw new Error('The patch would leave every file as it is.');
    return { changes, report: report.map((line) => `${line}.`).join('\n') };
  },
});
