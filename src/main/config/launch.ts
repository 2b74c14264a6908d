import { UsageError } from '../../shared/errors.ts';
import { approvalModes } from '../../shared/modes.ts';
import { settingsSchema } from '../../shared/settings/index.ts';
import type { Patch } from './jsonc.ts';
import { merge } from './jsonc.ts';
import { checkLeniently, describeForForm, describeIssue } from './schema-check.ts';

/** Limits an unattended run: no network, or the network and only listed programs. */
export type Fence = 'closed' | 'listed';

/** Asks an editor which of these files of a checkout have unsaved changes. `before` is what is on disk. */
export type UnsavedFiles = (root: string, files: { path: string; before: Buffer | null }[]) => Promise<string[]>;

/** How Tenon was started. `flags` are settings, and override those in the environment. */
export interface Launch {
  env: NodeJS.ProcessEnv;
  flags?: Patch;
  /** Trust each project's own settings, as they are when it is opened, for this run. */
  trust?: boolean;
  fence?: Fence;
  unsavedFiles?: UnsavedFiles;
}

export function isOn(value: string | undefined): boolean {
  return !['', '0', 'false', 'no'].includes(value?.trim().toLowerCase() ?? '');
}

export function commaList(value: string): string[] {
  return value.split(',').flatMap((item) => item.trim() || []);
}

function fromEnvironment(env: NodeJS.ProcessEnv): Patch {
  const text = (name: string) => env[name]?.trim() || undefined;
  const unless = (name: string) => (isOn(env[name]) ? false : undefined);
  const disabled = text('TENON_TOOLS_DISABLE');
  return {
    baseUrl: text('TENON_BASE_URL') ?? text('OPENAI_BASE_URL'),
    model: text('TENON_MODEL'),
    api: text('TENON_API'),
    approval: text('TENON_APPROVAL_MODE'),
    shell: text('TENON_SHELL'),
    disable: disabled && commaList(disabled),
    debug: isOn(env.TENON_DEBUG) || undefined,
    clarify: unless('TENON_NO_CLARIFY'),
    detectPython: unless('TENON_NO_VENV'),
    download: unless('TENON_NO_DOWNLOAD'),
    diagnostics: unless('TENON_NO_DIAGNOSTICS'),
  };
}

/** An unknown approval mode must not stop a run or widen it, so it warns and means `manual`. */
export function normaliseApproval(layer: Patch, warn: (text: string) => void): Patch {
  if (layer.approval === undefined) return layer;
  const spelled = String(layer.approval).trim().toLowerCase();
  const approval = approvalModes.find((mode) => mode === spelled);
  if (!approval && spelled !== 'prompt') {
    warn(`"${layer.approval}" is not an approval mode (${approvalModes.join(', ')}), so manual is used.`);
  }
  return { ...layer, approval: approval ?? 'manual' };
}

/** Returns settings with each value in its right type, and refuses those that the schema would not take. */
export function checkedSettings(settings: Patch, describe = describeForForm): Patch {
  const { value, issues } = checkLeniently(settingsSchema, settings);
  if (issues[0]) throw new UsageError(describe(issues[0]));
  return value;
}

export function launchLayer({ env, flags = {} }: Launch, warn: (text: string) => void): Patch {
  return checkedSettings(normaliseApproval(merge(merge({}, fromEnvironment(env)), flags), warn), describeIssue);
}
