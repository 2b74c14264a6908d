import type { Health } from '../../shared/status.ts';
import type { Extensions } from './extensions.ts';
import { serverState } from './report.ts';

const trust = 'Trust the project (--trust).';

export async function health(extensions: Extensions): Promise<Health[]> {
  await extensions.servers.start();
  const { servers, plugins, hooks, problems } = await extensions.status();
  return [
    ...servers.map((server): Health => {
      const line = { name: `MCP server ${server.name}`, detail: serverState(server) };
      if (server.state === 'untrusted') return { ...line, state: 'missing', remedy: trust };
      if (server.state === 'failed')
        return { ...line, state: 'broken', remedy: `Check its entry in ${server.source}.` };
      if (server.state !== 'needs_sign_in') return { ...line, state: 'ok' };
      return { ...line, state: 'missing', remedy: `Sign in from Settings, or with /mcp login ${server.name}.` };
    }),
    ...plugins.map(({ name, file, state, adds, problem }): Health => {
      const line = { name: `Plugin ${name}`, detail: problem ?? adds };
      if (state === 'untrusted') return { ...line, state: 'missing', detail: 'Waits for trust', remedy: trust };
      return state === 'broken' ? { ...line, state, remedy: `Fix or remove ${file}.` } : { ...line, state: 'ok' };
    }),
    ...hooks.map(({ event, file, command, state, problem }): Health => {
      const line = { name: `${event} hook in ${file}`, detail: problem ?? command.trim().replace(/\n.*/s, ' …') };
      if (state === 'untrusted') return { ...line, state: 'missing', detail: 'Waits for trust', remedy: trust };
      return state === 'on' ? { ...line, state: 'ok' } : { ...line, state: 'missing', detail: problem ?? 'Off' };
    }),
    ...problems.map((detail): Health => ({ name: 'Extensions', state: 'broken', detail })),
  ];
}
