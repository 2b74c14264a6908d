import { messageOf } from '../../../shared/errors.ts';
import type { FilesSeen } from '../../../shared/events.ts';
import { filesOf } from '../../checkout/files/files.ts';
import { Denied } from '../../pipeline/authorize.ts';
import { runAction } from '../../pipeline/pipeline.ts';
import { storeImages, withFittedImages } from '../../pipeline/record.ts';
import type { Outcome } from '../../tools/tool.ts';
import type { Agent } from '../agent.ts';

const most = 20;

/** `@src/a.ts`, or `@"a name with spaces"`. Punctuation that ends a sentence is not part of it. */
function mentionsIn(text: string): string[] {
  const found = [...text.matchAll(/(?<!\S)@(?:"([^"\n]{1,1000})"|(\S{1,1000}))/g)];
  return [...new Set(found.map(([, quoted, bare]) => quoted ?? bare?.replace(/[.,;:!?)]+$/, '') ?? ''))]
    .filter(Boolean)
    .slice(0, most);
}

/** Reads a mention with the model's own tools, so it looks the same and counts as read. */
async function readMention(path: string, agent: Agent) {
  const { stat } = await filesOf(agent.run.checkout).resolve(path);
  const { tool, group } = await agent.toolbox.find(stat?.kind === 'folder' ? 'list_files' : 'read_file');
  const call = { run: agent.run, id: '', tool: tool.name, group, origin: 'internal' } as const;
  const prepared = await tool.prepare(tool.schema.parse({ path }), agent.toolContext(call));
  if ('changes' in prepared) return undefined;
  const outcome = await runAction(prepared, call).catch((error): Outcome => {
    if (error instanceof Denied) throw error;
    return { text: messageOf(error), failed: true };
  });
  return { path, ...(await withFittedImages(outcome, agent.run.signal)) };
}

/** A word after `@` that is no readable file or folder of the project is just a word. */
export async function expandMentions(text: string, agent: Agent) {
  const reads = await Promise.all(mentionsIn(text).map((path) => readMention(path, agent).catch(() => undefined)));
  const found = reads.filter((read) => read !== undefined);
  const files: FilesSeen = {
    seen: Object.assign({}, ...found.map((read) => read.seen)),
    seenLines: Object.assign({}, ...found.map((read) => read.seenLines)),
  };
  const images = found.flatMap((read) => storeImages(read.images, agent.run.images) ?? []);
  const problems = found.flatMap(({ failed, text }) => (failed ? text : []));
  return { texts: found.map((read) => `@${read.path}:\n${read.text}`), files, images, problems };
}
