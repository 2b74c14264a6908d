import { AsyncLocalStorage } from 'node:async_hooks';
import type { FileRead, ReadRequest } from '../files.ts';
import type { Host, ReadAhead } from '../host.ts';

type Services = Omit<Host, 'machine' | 'close' | 'readAhead'>;

/** An answer that has waited for longer is asked for again. */
const freshMs = 1000;
/** A question is forgotten once this many runs have done without it. */
const keptRuns = 16;

/** A file to read, which goes in one batch with the others, or any other call. */
type Question = ReadRequest | (() => Promise<unknown>);

interface Answers {
  byKey: Map<string, Promise<unknown>>;
  /** How many changes Tenon had made on the machine when they were asked for. */
  changes: number;
  arrivedAt?: number;
}

const keyOf = ({ path, offset, length, keepLink }: ReadRequest) => [offset, length, keepLink, path].join('|');

/** No answer is ever used for a second run, or after Tenon has written something or a program of its has ended. */
class RememberedReads implements ReadAhead {
  private readonly questions = new Map<string, { question: Question; run: number }>();
  private runs = 0;
  private sent?: Answers;

  constructor(
    private readonly host: Services,
    private readonly changes: () => number,
    private readonly current: AsyncLocalStorage<Run>,
  ) {}

  send(): void {
    this.sent = this.askAll();
  }

  async learn(work: () => Promise<unknown>): Promise<void> {
    await this.runWith(undefined, work).catch(() => {});
  }

  run<Result>(work: () => Promise<Result>): Promise<Result> {
    const { sent } = this;
    this.sent = undefined;
    return this.runWith(sent, work);
  }

  private async runWith<Result>(sent: Answers | undefined, work: () => Promise<Result>): Promise<Result> {
    let [answers, isOver] = [sent, false];
    this.runs++;
    for (const [key, { run }] of this.questions) if (this.runs - run > keptRuns) this.questions.delete(key);
    const answer: Run = (key, question) => {
      // What the work has started, such as a server, outlives it.
      if (isOver) return undefined;
      if (!answers || !this.isFresh(answers)) answers = this.askAll();
      this.questions.set(key, { question, run: this.runs });
      return answers.byKey.get(key);
    };
    try {
      return await this.current.run(answer, work);
    } finally {
      isOver = true;
    }
  }

  private isFresh({ changes, arrivedAt = Infinity }: Answers): boolean {
    return changes === this.changes() && performance.now() - arrivedAt < freshMs;
  }

  private askAll(): Answers {
    const all = [...this.questions].map(([key, { question }]) => ({ key, question }));
    const reads = this.host.read(all.flatMap(({ question }) => (typeof question === 'function' ? [] : question)));
    const readAt = (at: number) => reads.then((found) => found[at]);
    let next = 0;
    const byKey = new Map(
      all.map(({ key, question }) => [key, typeof question === 'function' ? question() : readAt(next++)]),
    );
    const answers: Answers = { byKey, changes: this.changes() };
    void Promise.allSettled(byKey.values()).then(() => {
      answers.arrivedAt = performance.now();
    });
    return answers;
  }
}

/** Notes a question for the next run, and gives its answer if that was asked for ahead. */
type Run = (key: string, question: Question) => Promise<unknown> | undefined;

/** Lets work whose reads depend on each other, but are much the same each time, make them all in one round trip. */
export function withReadAhead(host: Services): Services & Pick<Host, 'readAhead'> {
  const current = new AsyncLocalStorage<Run>();
  let changes = 0;

  function changing<Result>(work: Promise<Result>): Promise<Result> {
    const count = () => changes++;
    work.then(count, count);
    return work;
  }

  function ask<Answer>(key: unknown[], question: () => Promise<Answer>): Promise<Answer> {
    const run = current.getStore();
    return (run?.(JSON.stringify(key), question) as Promise<Answer> | undefined) ?? question();
  }

  return {
    ...host,
    readAhead: () => new RememberedReads(host, () => changes, current),
    read(requests) {
      const run = current.getStore();
      if (!run) return host.read(requests);
      const known = requests.map((request) => run(keyOf(request), request));
      const others = host.read(requests.filter((_, at) => !known[at]));
      const otherAt = (at: number) => others.then((found) => found[at]);
      let next = 0;
      return Promise.all(known.map((answer) => answer ?? otherAt(next++))) as Promise<FileRead[]>;
    },
    scan: (folder, options) =>
      ask(['scan', folder, { ...options, previous: undefined }], () => host.scan(folder, options)),
    which: (programs) => ask(['which', programs], () => host.which(programs)),
    socketTable: (kind) => ask(['sockets', kind], () => host.socketTable(kind)),
    write: (...args) => changing(host.write(...args)),
    arrangeFolders: (folders) => changing(host.arrangeFolders(folders)),
    move: (moves) => changing(host.move(moves)),
    async spawn(launch) {
      const process = await host.spawn(launch);
      changing(process.exited);
      return process;
    },
  };
}
