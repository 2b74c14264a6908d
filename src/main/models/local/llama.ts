/** The part of node-llama-cpp that Tenon uses. The package is installed on demand, so its own types are not at hand. */

export type HistoryItem = { type: 'system' | 'user'; text: string } | { type: 'model'; response: ResponsePart[] };

export type ResponsePart =
  | string
  | { type: 'segment'; segmentType: 'thought'; text: string; ended: boolean }
  | { type: 'functionCall'; name: string; params: unknown; result: string; startsNewChunk: boolean; rawCall?: unknown };

export type Functions = Record<string, { description: string; params: unknown }>;

interface GenerateOptions {
  grammar?: unknown;
  functions?: Functions;
  documentFunctionParams?: boolean;
  maxParallelFunctionCalls?: number;
  maxTokens: number;
  temperature: number;
  topP: number;
  topK: number;
  repeatPenalty: false;
  budgets: { thoughtTokens?: number };
  signal: AbortSignal;
  onResponseChunk(chunk: { text: string; segmentType?: string }): void;
  onFunctionCallParamsChunk?(chunk: {
    callIndex: number;
    functionName: string;
    paramsChunk: string;
    done: boolean;
  }): void;
}

interface Sequence {
  contextSize: number;
  tokenMeter: { usedInputTokens: number; usedOutputTokens: number };
}

export interface RuntimeChat {
  sequence: Sequence;
  model: { tokenizer: unknown; llama: { createGrammarForJsonSchema(schema: unknown): Promise<unknown> } };
  chatWrapper: {
    generateContextState(options: {
      chatHistory: HistoryItem[];
      availableFunctions?: Functions;
      documentFunctionParams: boolean;
    }): {
      contextText: { tokenize(tokenizer: unknown): unknown[] };
    };
  };
  generateResponse(
    history: HistoryItem[],
    options: GenerateOptions,
  ): Promise<{
    functionCalls?: { functionName: string; params: unknown; raw: unknown }[];
    metadata: { stopReason: string };
  }>;
}

export interface LlamaModule {
  getLlama(options: { build: 'never'; progressLogs: false; logLevel: 'error'; maxThreads?: number }): Promise<{
    loadModel(options: { modelPath: string; onLoadProgress(fraction: number): void }): Promise<{
      createContext(options: {
        contextSize: number | { max: number };
        threads?: number;
      }): Promise<{ getSequence(): Sequence }>;
    }>;
  }>;
  LlamaChat: new (options: { contextSequence: Sequence }) => RuntimeChat;
}
