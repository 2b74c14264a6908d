import type { Api, Model } from '@earendil-works/pi-ai';
import { registerLazyBedrockProvider } from '@earendil-works/pi-ai/lazy-bedrock-provider';
import { registerLazyOAuthFlows } from '@earendil-works/pi-ai/lazy-oauth';
import { calculateCost, type Provider } from '@earendil-works/pi-ai/models';
import type { Usage } from '../../../shared/messages.ts';
import type { ListedModel } from '../../../shared/protocol/models.ts';

// Without these the library imports files by computed paths, which a bundle does not have.
registerLazyBedrockProvider();
registerLazyOAuthFlows();

const providers: Record<string, () => Promise<Provider>> = {
  'amazon-bedrock': async () =>
    (await import('@earendil-works/pi-ai/providers/amazon-bedrock')).amazonBedrockProvider(),
  anthropic: async () => (await import('@earendil-works/pi-ai/providers/anthropic')).anthropicProvider(),
  azure: async () => (await import('@earendil-works/pi-ai/providers/azure')).azureProvider(),
  cerebras: async () => (await import('@earendil-works/pi-ai/providers/cerebras')).cerebrasProvider(),
  deepseek: async () => (await import('@earendil-works/pi-ai/providers/deepseek')).deepseekProvider(),
  fireworks: async () => (await import('@earendil-works/pi-ai/providers/fireworks')).fireworksProvider(),
  google: async () => (await import('@earendil-works/pi-ai/providers/google')).googleProvider(),
  'google-vertex': async () => (await import('@earendil-works/pi-ai/providers/google-vertex')).googleVertexProvider(),
  groq: async () => (await import('@earendil-works/pi-ai/providers/groq')).groqProvider(),
  mistral: async () => (await import('@earendil-works/pi-ai/providers/mistral')).mistralProvider(),
  moonshotai: async () => (await import('@earendil-works/pi-ai/providers/moonshotai')).moonshotaiProvider(),
  openai: async () => (await import('@earendil-works/pi-ai/providers/openai')).openaiProvider(),
  openrouter: async () => (await import('@earendil-works/pi-ai/providers/openrouter')).openrouterProvider(),
  together: async () => (await import('@earendil-works/pi-ai/providers/together')).togetherProvider(),
  xai: async () => (await import('@earendil-works/pi-ai/providers/xai')).xaiProvider(),
};

export function loadProvider(catalogue: string): Promise<Provider> {
  const load = providers[catalogue];
  if (!load) throw new Error(`There is no catalogue "${catalogue}".`);
  return load();
}

/** The catalogue writes zero, or less, where it knows no price. */
function hasPrice({ id, cost }: Model<Api>): boolean {
  return cost.input > 0 || cost.output > 0 || id.endsWith(':free');
}

export async function describeModels(catalogue: string): Promise<ListedModel[]> {
  return (await loadProvider(catalogue)).getModels().map((model) => ({
    id: model.id,
    contextWindow: model.contextWindow,
    price: hasPrice(model) ? { input: model.cost.input, output: model.cost.output } : undefined,
    reasons: model.reasoning,
    seesImages: model.input.includes('image'),
  }));
}

/** What a vendor publishes about one model. */
export interface Published {
  model: Model<Api>;
  /** Signing in to this vendor uses a subscription, with no charge for each token. */
  hasPlan: boolean;
  cost(usage: Usage, cacheWritten?: number): number | undefined;
}

export async function published(catalogue: string, id: string): Promise<Published | undefined> {
  const provider = await loadProvider(catalogue);
  const model = provider.getModels().find((each) => each.id === id);
  return (
    model && {
      model,
      hasPlan: Boolean(provider.auth.oauth?.isSubscription),
      cost({ input, output, cached: cacheRead }, cacheWrite = 0) {
        if (!hasPrice(model)) return undefined;
        const fresh = Math.max(0, input - cacheRead - cacheWrite);
        const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 };
        return calculateCost(model, { input: fresh, output, cacheRead, cacheWrite, totalTokens: input + output, cost })
          .total;
      },
    }
  );
}
