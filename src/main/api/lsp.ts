import { UsageError } from '../../shared/errors.ts';
import { lspRequests } from '../../shared/protocol/lsp.ts';
import { forgetUnsupportedMethods } from '../code/lsp/client/unsupported.ts';
import { serversOf } from '../code/lsp/servers.ts';
import { installationsOf } from '../code/lsp/setup/install.ts';
import { choiceFor, status } from '../code/lsp/status.ts';
import type { Engine } from '../engine/engine.ts';
import { subject } from './subject.ts';

async function languageIn(params: { workspace: string; language: string }, engine: Engine) {
  const workspace = await engine.workspace(params.workspace);
  const language = (await serversOf(workspace).table()).languages.find(({ id }) => id === params.language);
  if (!language) throw new UsageError(`There is no language "${params.language}".`);
  return { workspace, language };
}

export default subject(lspRequests, {
  'lsp/status': async ({ workspace }, engine) => status(await engine.workspace(workspace)),
  async 'lsp/install'(params, engine) {
    const { workspace, language } = await languageIn(params, engine);
    const { server, program } = await choiceFor(workspace, language);
    if (!program) await installationsOf(workspace).install(server);
  },
  async 'lsp/stop'(params, engine) {
    const { workspace, language } = await languageIn(params, engine);
    await Promise.all(
      serversOf(workspace)
        .supervisors(language.id)
        .map((supervisor) => supervisor.stop()),
    );
    forgetUnsupportedMethods(engine.home, language.id);
  },
});
