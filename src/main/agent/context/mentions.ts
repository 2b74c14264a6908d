import { messageOf } from '../../../shared/errors.ts';
import type { FilesSeen } from '../../../shared/events.ts';
import { filesOf } from '../../checkout/files/files.ts';
import { judge } from '../../pipeline/judge.ts';
import type { Outcome } from '../../tools/tool.ts';
import type { Agent } from '../agent.ts';
import { storeImages, withFittedImages } from '../images.ts';
import { toolContext } from '../tool-context.ts';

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
  const context = toolContext(agent, { id: '', tool: tool.name, group });
  const prepared = await tool.prepare(tool.schema.parse({ path }), context);
  if ('changes' in prepared) return undefined;
  const verdict = await judge({ tool: tool.name, group, proposal: prepared.proposal }, agent.run);
  if (verdict.policy !== 'allow') return undefined;
  const outcome = await prepared.apply().catch((error): Outcome => ({ text: messageOf(error), failed: true }));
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
  const images = found.flatMap((read) => storeImages(read.images, agent.session.log.store, agent.session.id) ?? []);
  const problems = found.flatMap(({ failed, text }) => (failed ? text : []));
  return { texts: found.map((read) => `@${read.path}:\n${read.text}`), files, images, problems };
}
