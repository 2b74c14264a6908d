import type { WireFormat } from './settings/models.ts';

/** A server that Tenon knows by name. */
export interface Preset {
  name: string;
  label: string;
  /** Empty where each customer has an address of their own. */
  baseUrl: string;
  api?: WireFormat;
  /** The addresses of its own API, for a vendor that also serves Chat Completions at others. */
  addresses?: RegExp;
  /** Its provider in pi-ai, which knows its models and how each is called. */
  catalogue?: string;
  /** The name of the account, for a vendor that lets other apps sign in to it. */
  account?: string;
  /** Where its key usually is. A program on this computer has none. */
  keyVariables?: string[];
  /** The ids that can only be this vendor's. */
  owns?: RegExp;
}

export const presets: Preset[] = [
  {
    name: 'anthropic',
    label: 'Anthropic',
    baseUrl: 'https://api.anthropic.com/v1',
    api: 'anthropic',
    catalogue: 'anthropic',
    keyVariables: ['ANTHROPIC_API_KEY'],
    owns: /^claude-/,
  },
  {
    name: 'openai',
    label: 'OpenAI',
    baseUrl: 'https://api.openai.com/v1',
    api: 'responses',
    catalogue: 'openai',
    account: 'ChatGPT',
    keyVariables: ['OPENAI_API_KEY'],
    owns: /^(gpt-\d|o\d)/,
  },
  {
    name: 'gemini',
    label: 'Google Gemini',
    // Saved keys are filed under this address. Gemini's own API is one level above it.
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai',
    api: 'gemini',
    addresses: /^https:\/\/generativelanguage\.googleapis\.com\//,
    catalogue: 'google',
    keyVariables: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    owns: /^gemini-/,
  },
  {
    name: 'openrouter',
    label: 'OpenRouter',
    baseUrl: 'https://openrouter.ai/api/v1',
    catalogue: 'openrouter',
    account: 'OpenRouter',
    keyVariables: ['OPENROUTER_API_KEY'],
  },
  {
    name: 'deepseek',
    label: 'DeepSeek',
    baseUrl: 'https://api.deepseek.com/v1',
    catalogue: 'deepseek',
    keyVariables: ['DEEPSEEK_API_KEY'],
  },
  {
    name: 'mistral',
    label: 'Mistral',
    baseUrl: 'https://api.mistral.ai/v1',
    catalogue: 'mistral',
    keyVariables: ['MISTRAL_API_KEY'],
  },
  {
    name: 'xai',
    label: 'xAI',
    baseUrl: 'https://api.x.ai/v1',
    catalogue: 'xai',
    keyVariables: ['XAI_API_KEY'],
    owns: /^grok-/,
  },
  {
    name: 'groq',
    label: 'Groq',
    baseUrl: 'https://api.groq.com/openai/v1',
    catalogue: 'groq',
    keyVariables: ['GROQ_API_KEY'],
  },
  {
    name: 'cerebras',
    label: 'Cerebras',
    baseUrl: 'https://api.cerebras.ai/v1',
    catalogue: 'cerebras',
    keyVariables: ['CEREBRAS_API_KEY'],
  },
  {
    name: 'moonshot',
    label: 'Moonshot',
    baseUrl: 'https://api.moonshot.ai/v1',
    catalogue: 'moonshotai',
    keyVariables: ['MOONSHOT_API_KEY'],
  },
  {
    name: 'alibaba',
    label: 'Alibaba Cloud',
    baseUrl: 'https://dashscope-intl.aliyuncs.com/compatible-mode/v1',
    keyVariables: ['DASHSCOPE_API_KEY'],
  },
  {
    name: 'together',
    label: 'Together AI',
    baseUrl: 'https://api.together.ai/v1',
    catalogue: 'together',
    keyVariables: ['TOGETHER_API_KEY'],
  },
  {
    name: 'fireworks',
    label: 'Fireworks',
    baseUrl: 'https://api.fireworks.ai/inference/v1',
    catalogue: 'fireworks',
    keyVariables: ['FIREWORKS_API_KEY'],
  },
  {
    name: 'bedrock',
    label: 'Amazon Bedrock',
    baseUrl: 'https://bedrock-runtime.us-east-1.amazonaws.com/v1',
    api: 'bedrock',
    addresses: /^https:\/\/bedrock-runtime\.[a-z]{2}(-[a-z]+)+-\d\.amazonaws\.com\/v1$/,
    catalogue: 'amazon-bedrock',
    keyVariables: ['AWS_BEARER_TOKEN_BEDROCK'],
  },
  {
    name: 'vertex',
    label: 'Google Vertex AI',
    baseUrl: 'https://aiplatform.googleapis.com/v1',
    api: 'vertex',
    addresses: /^https:\/\/aiplatform\.googleapis\.com\/v1$/,
    catalogue: 'google-vertex',
    keyVariables: ['GOOGLE_CLOUD_API_KEY'],
  },
  {
    name: 'azure',
    label: 'Azure OpenAI',
    baseUrl: '',
    addresses: /^https:\/\/[\w-]+\.(openai|cognitiveservices|services\.ai)\.azure\.com\/openai\/v1$/,
    catalogue: 'azure',
    keyVariables: ['AZURE_OPENAI_API_KEY'],
  },
  { name: 'ollama', label: 'Ollama', baseUrl: 'http://127.0.0.1:11434/v1' },
  { name: 'lmstudio', label: 'LM Studio', baseUrl: 'http://127.0.0.1:1234/v1' },
  { name: 'llamacpp', label: 'llama.cpp', baseUrl: 'http://127.0.0.1:8080/v1' },
];

export function presetNamed(name: string): Preset | undefined {
  return presets.find((preset) => preset.name === name);
}

/** Models for the built-in runtime, by their path on Hugging Face. The first is the default. */
export const localModels = [
  {
    name: 'qwen3.5-9b',
    label: 'Qwen3.5 9B',
    file: 'unsloth/Qwen3.5-9B-GGUF/Qwen3.5-9B-Q4_K_M.gguf',
    suits: 'For 16 GB of memory',
  },
  {
    name: 'qwen3.5-4b',
    label: 'Qwen3.5 4B',
    file: 'unsloth/Qwen3.5-4B-GGUF/Qwen3.5-4B-Q4_K_M.gguf',
    suits: 'Quicker, and fits in 8 GB',
  },
];

export function isLocal(model: string): boolean {
  return /^local(:|$)/i.test(model);
}

/** Whether there is a model to try. Without one, a surface offers to set one up. */
export function hasModel(settings: { model?: string; baseUrl?: string }): boolean {
  return Boolean(settings.model || settings.baseUrl);
}
