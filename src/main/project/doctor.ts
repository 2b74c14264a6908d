import { messageOf } from '../../shared/errors.ts';
import type { Health } from '../../shared/workspace.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { health as commands } from '../checkout/shell/health.ts';
import { health as checks } from '../code/checks/health.ts';
import { health as languageServers } from '../code/lsp/status.ts';
import { health as extensions } from '../extensions/health.ts';
import { health as models } from '../models/health.ts';

async function settingsHealth({ config }: Checkout): Promise<Health[]> {
  const { problems } = config.view();
  if (problems.length === 0) return [{ name: 'Settings', state: 'ok', detail: `Read from ${config.home}` }];
  return problems.map((detail) => ({ name: 'Settings', state: 'broken', detail }));
}

const sections: Record<string, (checkout: Checkout) => Promise<Health[]>> = {
  Settings: settingsHealth,
  Model: models,
  Commands: commands,
  'Language servers': languageServers,
  Checks: checks,
  Extensions: extensions,
};

export function doctor(checkout: Checkout): Promise<{ section: string; lines: Health[] }[]> {
  const { link } = checkout.host;
  return Promise.all(
    Object.entries({ ...(link && { SSH: (_: Checkout) => link.health() }), ...sections }).map(
      async ([section, health]) => ({
        section,
        lines: await health(checkout).catch((error): Health[] => [
          { name: section, state: 'broken', detail: messageOf(error) },
        ]),
      }),
    ),
  );
}
