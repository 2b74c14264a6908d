import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { messageOf } from '../../../shared/errors.ts';
import { ModelError } from '../model.ts';
import { generate } from './generate.ts';
import type { LlamaModule, RuntimeChat } from './llama.ts';
import type { FromRuntime, Loading, ToRuntime } from './runtime.ts';

const tell = (message: FromRuntime) => process.send?.(message);

async function load({ folder, path, contextSize, threads }: Loading): Promise<RuntimeChat> {
  const entry = createRequire(join(folder, 'package.json')).resolve('node-llama-cpp');
  const { getLlama, LlamaChat }: LlamaModule = await import(pathToFileURL(entry).href);
  const llama = await getLlama({ build: 'never', progressLogs: false, logLevel: 'error', maxThreads: threads });
  const model = await llama.loadModel({
    modelPath: path,
    onLoadProgress: (fraction) => tell({ type: 'loading', fraction }),
  });
  const context = await model.createContext({ contextSize, threads });
  const chat = new LlamaChat({ contextSequence: context.getSequence() });
  tell({ type: 'loaded', window: chat.sequence.contextSize });
  return chat;
}

let chat: RuntimeChat | undefined;
let running = new AbortController();

process.on('message', async (message: ToRuntime) => {
  if (message.type === 'stop') return running.abort();
  running = new AbortController();
  try {
    chat ??= await load(message.loading);
    const answer = await generate(chat, message.generation, running.signal, {
      heard: () => tell({ type: 'heard' }),
      text: (more) => tell({ type: 'text', more }),
      reasoning: (more) => tell({ type: 'reasoning', more }),
    });
    tell({ type: 'answer', answer });
  } catch (error) {
    tell({ type: 'failed', overflow: error instanceof ModelError, message: messageOf(error) });
  }
});

// An orderly exit would wait for the batch that is being evaluated, and there is nothing to save.
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
// Ctrl+C reaches the whole process group; it is for the engine to say what stops.
process.on('SIGINT', () => {});
