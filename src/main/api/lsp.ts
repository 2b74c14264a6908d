import { UsageError } from '../../shared/errors.ts';
import { lspRequests } from '../../shared/protocol/lsp.ts';
import { forgetUnsupportedMethods } from '../code/lsp/client/unsupported.ts';
import { serversOf } from '../code/lsp/servers.ts';
import { installationsOf } from '../code/lsp/setup/install.ts';
import { choiceFor, status } from '../code/lsp/status.ts';
import type { Engine } from '../engine/engine.ts';
import { type CheckoutParams, checkoutOf, subject } from './subject.ts';

async function languageIn(params: CheckoutParams & { language: string }, engine: Engine) {
  const { checkout } = await checkoutOf(params, engine);
  const language = (await serversOf(checkout).table()).languages.find(({ id }) => id === params.language);
  if (!language) throw new UsageError(`There is no language "${params.language}".`);
  return { checkout, language };
}

export default subject(lspRequests, {
  'lsp/status': async (params, engine) => status((await checkoutOf(params, engine)).checkout),
  async 'lsp/install'(params, engine) {
    const { checkout, language } = await languageIn(params, engine);
    const { server, program } = await choiceFor(checkout, language);
    if (!program) await installationsOf(checkout).install(server);
  },
  async 'lsp/stop'(params, engine) {
    const { checkout, language } = await languageIn(params, engine);
    await Promise.all(
      serversOf(checkout)
        .supervisors(language.id)
        .map((supervisor) => supervisor.stop()),
    );
    forgetUnsupportedMethods(engine.home, language.id);
  },
});
