import { count } from '../../shared/format.ts';
import { presetNamed, presets } from '../../shared/presets.ts';
import type { DiscoveredServer } from '../../shared/protocol/models.ts';
import { identify, listModels } from './listing.ts';
import { describeServer, hostOf, type Machine, presetAddress } from './server.ts';

const briefly = { seconds: 2 };

function keysIn(env: NodeJS.ProcessEnv): DiscoveredServer[] {
  return presets.flatMap(({ name, label, baseUrl, keyVariables }) => {
    const variable = keyVariables?.find((each) => env[each]?.trim());
    return variable
      ? [{ name, label, baseUrl: baseUrl || (presetAddress(name, env) ?? ''), detail: `${variable} is set` }]
      : [];
  });
}

async function serverAt(address: string, machine: Machine): Promise<DiscoveredServer> {
  // Whatever listens there is a stranger so far, and gets no key from the environment.
  const server = describeServer('found', { baseUrl: address }, {});
  const models = await listModels(server, machine, briefly);
  const { program = '' } = await identify(server, '', machine, briefly);
  const { name = '', label = 'Model server' } = presetNamed(program) ?? {};
  return { name, label, baseUrl: server.baseUrl, detail: `${count(models.length, 'model')} at ${hostOf(server)}` };
}

/** The servers that run on this computer, and the vendors whose keys are in the environment. */
export async function discover(machine: Machine): Promise<DiscoveredServer[]> {
  const usual = presets.filter((preset) => !preset.keyVariables).map((preset) => preset.baseUrl);
  const addresses = machine.env.TENON_DISCOVERY_URLS?.split(/[\s,]+/).filter(Boolean) ?? usual;
  const servers = await Promise.all(addresses.map((address) => serverAt(address, machine).catch(() => [])));
  return [...servers.flat(), ...keysIn(machine.env)];
}
