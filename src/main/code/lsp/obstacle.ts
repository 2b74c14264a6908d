import type { Checkout } from '../../checkout/checkout.ts';
import { installationsOf } from './installations.ts';
import type { Choice } from './setup/choose.ts';
import { howToInstall, installerFor } from './setup/install.ts';
import { Unavailable } from './setup/language.ts';

const howToTrust = 'Trust the project, in Settings or with --trust, to use it.';

/** Why the chosen server can neither be started nor be installed first. */
export async function obstacleTo(checkout: Checkout, { server, program, passedOver }: Choice) {
  const { config, host } = checkout;
  const { name } = server;
  const installable = !program && (await installerFor(host, server)) !== undefined;
  const obtainable = program || (installable && config.settings.download);
  if (!obtainable && passedOver) return new Unavailable('untrusted', `${name} comes with the project.`, howToTrust);
  if (!obtainable) {
    const remedy = installable ? 'Downloads are switched off, but Settings can install it.' : howToInstall(server);
    return new Unavailable('missing', `${name} is not installed.`, remedy);
  }
  if (server.runsProjectCode && !config.trusted) {
    return new Unavailable('untrusted', `${name} runs the project's build scripts or plugins.`, howToTrust);
  }
  const failure = program ? undefined : installationsOf(checkout).recentFailure(server);
  return failure ? new Unavailable('missing', failure) : undefined;
}
