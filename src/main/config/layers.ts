import { z } from 'zod';
import { messageOf } from '../../shared/errors.ts';
import { defaultMaxSteps } from '../../shared/limits.ts';
import { approvalModes } from '../../shared/modes.ts';
import { type Layer, type Settings, type SettingsView, settingsSchema } from '../../shared/settings/index.ts';
import { leaves, merge, type Patch, parseJsonc } from './jsonc.ts';
import { describeIssue, normaliseApproval } from './launch.ts';

export interface FileLayer {
  values: Patch;
  problems: string[];
  invalid: boolean;
}

function removal(path: PropertyKey[]): Patch {
  const firstIndex = path.findIndex((part) => typeof part !== 'string');
  const keys = firstIndex < 0 ? path : path.slice(0, firstIndex);
  return keys.reduceRight<Patch | null>((inner, key) => ({ [key]: inner }), null) ?? {};
}

/** A bad value is reported and left out. A broken file might have held stricter values, so it means `manual`. */
export function readLayer(text: string | undefined, file: string): FileLayer {
  const layer: FileLayer = { values: {}, problems: [], invalid: false };
  if (text === undefined) return layer;
  const report = (problem: string) => layer.problems.push(`${file}: ${problem}`);
  try {
    layer.values = normaliseApproval(merge({}, parseJsonc(text, file)), report);
  } catch (error) {
    return { values: { approval: 'manual' }, problems: [messageOf(error)], invalid: true };
  }

  const issues = () => z.safeParse(settingsSchema, layer.values, { reportInput: true }).error?.issues ?? [];
  for (let [issue] = issues(); issue; [issue] = issues()) {
    const { path } = issue;
    const unknownKeys = issue.code === 'unrecognized_keys' ? issue.keys : undefined;
    report(unknownKeys ? `there is no setting "${[...path, unknownKeys[0]].join('.')}"` : describeIssue(issue));
    layer.invalid ||= !unknownKeys;
    const without = merge(layer.values, removal([...path, ...(unknownKeys?.slice(0, 1) ?? [])]));
    // A key that is required cannot be removed alone, so its whole setting is removed.
    const unchanged = JSON.stringify(without) === JSON.stringify(layer.values);
    layer.values = unchanged ? merge(layer.values, removal(path.slice(0, 1))) : without;
  }
  return layer;
}

/** The part of an untrusted project's settings that takes effect: what is stricter than the user's. */
export function onlyTightening(project: Patch, user: Patch): Patch {
  const theirs = settingsSchema.parse(project);
  const mine = settingsSchema.parse(user);
  const stricter: Partial<Settings> = {
    approval:
      approvalModes.indexOf(theirs.approval) < approvalModes.indexOf(mine.approval) ? theirs.approval : undefined,
    mode: mine.mode === 'build' || theirs.mode === 'plan' ? theirs.mode : undefined,
    shell: theirs.shell === 'sandboxed' ? theirs.shell : undefined,
    disable: [...new Set([...mine.disable, ...theirs.disable])],
    maxSteps: Math.min(theirs.maxSteps ?? Infinity, mine.maxSteps ?? defaultMaxSteps.unattended),
    maxCost: Math.min(theirs.maxCost ?? Infinity, mine.maxCost ?? Infinity),
    download: theirs.download && mine.download,
  };
  return Object.fromEntries(Object.entries(stricter).filter(([key]) => key in project));
}

/** Merges layers, given lowest first, and notes which of them set each value. */
export function stack(layers: [Layer, Patch][]): Pick<SettingsView, 'settings' | 'origins'> {
  const origins: SettingsView['origins'] = {};
  let merged: Patch = {};
  for (const [layer, values] of layers) {
    merged = merge(merged, values);
    for (const [path, value] of leaves(values)) if (value !== undefined) origins[path.join('.')] = layer;
  }
  return { settings: settingsSchema.parse(merged), origins };
}
