import { once } from 'node:events';
import { createServer } from 'node:http';
import { messageOf } from '../../../shared/errors.ts';
import { Deadline } from '../../concurrency/timing.ts';

const patienceSeconds = 600;

/**
 * Listens on loopback for the browser that comes back from a sign-in. `finished` settles as `accept` does.
 * A request without the right `state` did not come from that sign-in, and is turned away.
 */
export async function awaitBrowser(
  address: URL,
  state: string,
  accept: (answer: URLSearchParams) => Promise<void>,
  signal: AbortSignal,
): Promise<{ finished: Promise<void> }> {
  const server = createServer();
  await once(server.listen(Number(address.port), address.hostname), 'listening').catch((error) => {
    throw new Error(`Cannot wait for the sign-in (${messageOf(error)}). Set another oauth.callbackPort.`);
  });
  server.unref();

  const returned = new Promise<void>((resolve, reject) => {
    server.on('request', (request, response) => {
      const reply = (status: number, text: string, then?: () => void) =>
        response
          .writeHead(status, { 'content-type': 'text/plain; charset=utf-8', connection: 'close' })
          .end(text, then);
      const answer = URL.parse(request.url ?? '', address.href)?.searchParams;
      if (answer?.get('state') !== state) return reply(400, 'This is not the sign-in that Tenon is waiting for.');
      accept(answer).then(
        () => reply(200, 'You are signed in. You can close this tab and go back to Tenon.', resolve),
        (error) => reply(400, `The sign-in failed: ${messageOf(error)}`, () => reject(error)),
      );
    });
  });
  const deadline = new Deadline(patienceSeconds, 'The sign-in was not finished in time.', signal);
  return { finished: deadline.within(returned).finally(() => server.close()) };
}
