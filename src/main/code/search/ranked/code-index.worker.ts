import { workerData } from 'node:worker_threads';
import { answerCalls } from '../../../concurrency/worker-calls.ts';
import type { SourceFile } from '../sources.ts';
import { passageOf } from './chunks.ts';
import { Corpus } from './corpus.ts';
import { decodeLines } from './file-index.ts';

const corpus = new Corpus(workerData);

const methods = {
  begin: corpus.begin.bind(corpus),
  note: corpus.note.bind(corpus),
  settle: corpus.settle.bind(corpus),
  add: corpus.add.bind(corpus),
  search: corpus.search.bind(corpus),
  passages: (query: string, hits: (SourceFile & { chunk: number })[]) =>
    hits.map(({ path, bytes, chunk }) => passageOf(path, decodeLines(bytes), chunk, query)),
};

export type IndexWorker = typeof methods;

answerCalls(methods);
