import type { Channel } from './channel.ts';
import { LinkLost } from './failures.ts';

/** What was printed up to a mark, and that mark's text. */
export interface Field {
  bytes: Buffer;
  note: string;
}

/** Runs short scripts one after the other. None waits for the reply to the last, so each costs one round trip. */
export class RemoteShell {
  private readonly waiting: { resolve(fields: Field[]): void; reject(error: Error): void }[] = [];
  private lost?: LinkLost;

  constructor(
    private readonly channel: Channel,
    name: string,
  ) {
    let chunks: Buffer[] = [];
    let fields: Field[] = [];
    channel.stdout = {
      data: (bytes) => void chunks.push(bytes),
      mark: (note) => {
        fields.push({ bytes: Buffer.concat(chunks), note });
        chunks = [];
        if (note !== 'done') return;
        this.waiting.shift()?.resolve(fields);
        fields = [];
      },
    };
    void channel.closed.then(() => {
      this.lost = new LinkLost(name);
      for (const { reject } of this.waiting.splice(0)) reject(this.lost);
    });
  }

  /** The shell reads up to the closing brace before it runs anything, so a script that is cut off does nothing. */
  run(script: string): Promise<Field[]> {
    return new Promise((resolve, reject) => {
      if (this.lost) return reject(this.lost);
      this.waiting.push({ resolve, reject });
      this.channel.child.stdin.write(`{ :\n${script}\n} </dev/null 2>/dev/null; mark done\n`);
    });
  }
}
