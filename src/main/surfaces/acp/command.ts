import { Readable, Writable } from 'node:stream';
import { ndJsonStream } from '@agentclientprotocol/sdk';
import { UsageError } from '../../../shared/errors.ts';
import { onInterrupt, withClient } from '../cli/connect.ts';
import { exitCodes } from '../cli/print.ts';
import type { Options } from '../options.ts';
import { AcpAgent } from './agent.ts';

/** Serves one editor until it closes standard input. Nothing but the protocol goes to standard output. */
export async function acpCommand(options: Options): Promise<number> {
  if (options.workspace)
    throw new UsageError('The editor chooses the project. For one on another machine, have it start tenon acp there.');
  const agent = new AcpAgent();
  return withClient(
    options,
    async (client) => {
      const input = Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>;
      const stream = ndJsonStream(Writable.toWeb(process.stdout), input);
      const connection = agent.serve(client).connect(stream);
      onInterrupt(() => connection.close());
      await connection.closed;
      return exitCodes.done;
    },
    { unsavedFiles: agent.unsavedFiles },
  );
}
