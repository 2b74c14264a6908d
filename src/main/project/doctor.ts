import { messageOf } from '../../shared/errors.ts';
import type { Health } from '../../shared/status.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { health as commands } from '../checkout/shell/health.ts';
import { health as checks } from '../code/checks/health.ts';
import { health as languageServers } from '../code/lsp/status.ts';
import type { Extensions } from '../extensions/extensions.ts';
import { health as extensions } from '../extensions/health.ts';
import { health as models } from '../models/health.ts';

async function settingsHealth({ config }: Checkout): Promise<Health[]> {
  const { problems } = config.view();
  if (problems.length === 0) return [{ name: 'Settings', state: 'ok', detail: `Read from ${config.home}` }];
  return problems.map((detail) => ({ name: 'Settings', state: 'broken', detail }));
}

export function doctor(checkout: Checkout, added: Extensions) {
  const { link } = checkout.host;
  const sections: Record<string, () => Promise<Health[]>> = {
    ...(link && { SSH: () => link.health() }),
    Settings: () => settingsHealth(checkout),
    Model: () => models(checkout),
    Commands: () => commands(checkout),
    'Language servers': () => languageServers(checkout),
    Checks: () => checks(checkout),
    Extensions: () => extensions(added),
  };
  return Promise.all(
    Object.entries(sections).map(async ([section, health]) => ({
      section,
      lines: await health().catch((error): Health[] => [{ name: section, state: 'broken', detail: messageOf(error) }]),
    })),
  );
}
