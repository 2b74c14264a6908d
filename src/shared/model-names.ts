import { isLocal, presetNamed } from './presets.ts';
import type { ProviderView } from './protocol/models.ts';
import type { Settings } from './settings/index.ts';

/** The value of `model` that a typed name stands for. Lists leave out aliases, so an unlisted name is only warned of. */
export function meantModel(typed: string, providers: ProviderView[]): { value: string; warning?: string } {
  const models = providers.flatMap((provider) => provider.models);
  const named = models.filter(({ id }) => id.toLowerCase() === typed.toLowerCase());
  const found = models.find(({ value }) => value === typed) ?? (named.length === 1 ? named[0] : undefined);
  if (found || models.length === 0 || isLocal(typed)) return { value: found?.value ?? typed };
  return { value: typed, warning: `No provider lists "${typed}". This session will ask for it all the same.` };
}

/** A value of `model` in its two parts: the model without its folder, and who serves it, where the settings say. */
export function modelParts({ model = '', baseUrl, providers }: Settings): { name: string; provider?: string } {
  const [prefix = '', ...rest] = model.split(':');
  const prefixed =
    rest.length > 0 && (prefix === 'local' || Object.hasOwn(providers, prefix) || (!baseUrl && presetNamed(prefix)));
  const name = (prefixed ? rest.join(':') : model).split(/[\\/]/).at(-1) || model;
  if (isLocal(model)) return { name, provider: 'This computer' };
  if (prefixed) return { name, provider: presetNamed(prefix)?.label ?? prefix };
  return { name, provider: baseUrl?.replace(/^\w+:\/\/|\/.*/g, '') };
}
