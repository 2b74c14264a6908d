/**
 * The sandbox's network. Needs bubblewrap, perl, curl, npm and Python. What it adds to a command is in `shell.bench.ts`.
 *
 * - Download: 200 MB with curl from a server in another process, as curl times it, through the proxy and with no
 *   sandbox alternating; medians of 5. The server sends at 1 Gbit/s, and then as fast as the loopback takes it.
 * - A day: the 60 commands of `day.json`, which use four hosts.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { makeProject, testEnv, writeFiles } from '../e2e/support/project.ts';
import { connect } from '../src/main/api/server.ts';
import { createEngine } from '../src/main/engine/engine.ts';
import { workForADay } from './day.ts';
import { median } from './measure.ts';

const megabytes = 200;
const serverSource = `
const chunk = Buffer.alloc(1e6);
const server = http.createServer(async ({ url }, response) => {
  const [began, msPerChunk] = [performance.now(), Number(url.slice(1))];
  response.setHeader('content-length', ${megabytes}e6);
  for (let sent = 0; sent < ${megabytes}; sent++) {
    const early = began + sent * msPerChunk - performance.now();
    if (early > 0) await new Promise((done) => setTimeout(done, early));
    if (!response.write(chunk)) await events.once(response, 'drain');
  }
  response.end();
}).listen(0, '127.0.0.1', () => console.log(server.address().port + ''));`;

async function open(shell: string, port: number) {
  const env = testEnv();
  writeFiles(env.TENON_HOME as string, { 'permissions.json': `{"hosts":{"localhost:${port}":"allow"}}` });
  const engine = await createEngine({ env, flags: { approval: 'auto', shell, disable: ['lsp'] } });
  const client = connect(engine);
  const { id: workspace } = await client.request('workspaces/open', { location: makeProject() });
  const { id: session } = await client.request('sessions/create', { workspace });
  // In a tunnel, as every https download is.
  const route = shell === 'sandboxed' ? '--noproxy "" --proxytunnel' : '--noproxy "*"';
  async function download(msPerChunk: number) {
    const command = `curl -sS ${route} -o /dev/null -w '%{size_download} %{time_total}' 127.0.0.1:${port}/${msPerChunk}`;
    const call = { session, name: 'run_command', arguments: JSON.stringify({ command }) };
    const { text } = await client.request('sessions/callTool', call);
    const [bytes, seconds = 0] = text.split(/\s/).map(Number);
    if (bytes !== megabytes * 1e6) throw new Error(text);
    return seconds * 1000;
  }
  return { download, close: () => engine.close() };
}

async function downloads() {
  const server = spawn(process.execPath, ['-e', serverSource], { stdio: ['ignore', 'pipe', 'inherit'] });
  process.once('exit', () => server.kill());
  const port = Number((await once(server.stdout, 'data'))[0]);
  const [proxied, direct] = [await open('sandboxed', port), await open('unsafe', port)];
  for (const [link, msPerChunk, target] of [
    ['1 Gbit/s', 8, ' (target 1.2)'],
    ['the loopback', 0, ''],
  ] as const) {
    const [through, plain]: [number[], number[]] = [[], []];
    for (let round = 0; round < 5; round++) {
      through.push(await proxied.download(msPerChunk));
      plain.push(await direct.download(msPerChunk));
    }
    const [slow, quick] = [median(through), median(plain)];
    console.log(`${megabytes} MB over ${link}: ${slow.toFixed(0)} ms through the proxy, ${quick.toFixed(0)} ms direct`);
    console.log(`  ${(slow / quick).toFixed(2)} times${target}`);
  }
  await Promise.all([proxied.close(), direct.close()]);
}

async function day() {
  const { commands, cards } = await workForADay({ approval: 'auto' });
  const hosts = cards.flatMap(({ proposal }) => (proposal.kind === 'outside' ? proposal.target : []));
  const wide = cards.filter(
    ({ proposal }) => proposal.kind === 'command' && (proposal.network || proposal.unsandboxed),
  );
  console.log(`A day of ${commands} commands in Auto: ${cards.length} cards (target: one for each host)`);
  console.log(`  ${hosts.length} for ${new Set(hosts).size} hosts, ${wide.length} for the network or no sandbox`);
}

await downloads();
await day();
process.exit();
