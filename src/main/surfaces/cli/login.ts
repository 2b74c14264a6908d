import { createInterface } from 'node:readline';
import { accountServer } from '../../models/sign-in.ts';
import type { Options } from '../options.ts';
import { onInterrupt, withClient } from './connect.ts';
import { exitCodes, print, say } from './print.ts';

export function loginCommand(provider: string, options: Options): Promise<number> {
  const { name, vendor } = accountServer(provider);
  return withClient(options, async (client) => {
    const { url } = await client.request('models/signIn', { name });
    // Asked before anything can end the sign-in, after which there is no result to ask for.
    const result = client.request('models/signInResult', {});
    const stopListening = onInterrupt(() => void client.request('models/signInCancel', {}).catch(() => {}));
    say(`Open this page to sign in to ${vendor?.account}:\n\n${url}\n`);
    say('If the browser is on another computer, its last page will not load. Paste the address of that page here.');
    const lines = createInterface({ input: process.stdin });
    lines.on('line', (address) => void client.request('models/signInPaste', { address }).catch(() => {}));
    try {
      if (!(await result)) {
        say('The sign-in was not completed.');
        return exitCodes.interrupted;
      }
      print(`Signed in to ${vendor?.account}. Choose one of its models in the app, or with --model ${name}:ID.`);
      return exitCodes.done;
    } finally {
      lines.close();
      stopListening();
    }
  });
}

export function logoutCommand(provider: string, options: Options): Promise<number> {
  const { name, vendor } = accountServer(provider);
  return withClient(options, async (client) => {
    const was = await client.request('models/signOut', { name });
    print(was ? `Signed out of ${vendor?.account}.` : `You were not signed in to ${vendor?.account}.`);
    return exitCodes.done;
  });
}
