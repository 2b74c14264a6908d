import { messageOf } from '../../shared/errors.ts';
import { defaultMaxSteps } from '../../shared/limits.ts';
import { approvalModes } from '../../shared/modes.ts';
import { type Layer, type Settings, type SettingsView, settingsSchema } from '../../shared/settings/index.ts';
import { entriesOf, leaves, merge, type Patch, parseJsonc, repeatedKey } from './jsonc.ts';
import { normaliseApproval } from './launch.ts';
import { checkLeniently, describeIssue } from './schema-check.ts';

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

/** The settings that limit what a session may do. */
const restrictions = ['mode', 'shell', 'disable', 'sandbox', 'maxCost', 'hooks'];

/** A bad value is reported and left out. A broken file or restriction was meant to be stricter, so it means `manual`. */
export function readLayer(text: string | undefined, file: string): FileLayer {
  const layer: FileLayer = { values: {}, problems: [], invalid: false };
  if (text === undefined) return layer;
  const report = (problem: string) => layer.problems.push(`${file}: ${problem}`);
  try {
    layer.values = normaliseApproval(merge({}, parseJsonc(text, file)), report);
    const repeated = repeatedKey(entriesOf(text, file));
    if (repeated !== undefined) report(`"${repeated}" is written twice, and only the last one counts`);
  } catch (error) {
    return { values: { approval: 'manual' }, problems: [messageOf(error)], invalid: true };
  }

  const issues = () => {
    const checked = checkLeniently(settingsSchema, layer.values);
    layer.values = checked.value;
    return checked.issues;
  };
  for (let [issue] = issues(); issue; [issue] = issues()) {
    const { path } = issue;
    const unknownKeys = issue.code === 'unrecognized_keys' ? issue.keys : undefined;
    report(unknownKeys ? `there is no setting "${[...path, unknownKeys[0]].join('.')}"` : describeIssue(issue));
    layer.invalid ||= !unknownKeys;
    const [key, item] = path;
    if (!unknownKeys && restrictions.includes(String(key))) layer.values = { ...layer.values, approval: 'manual' };
    // The groups that are spelled right stay switched off.
    if (key === 'disable' && Array.isArray(layer.values.disable)) {
      layer.values = { ...layer.values, disable: layer.values.disable.toSpliced(Number(item), 1) };
      continue;
    }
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
  let defaultModel: string | undefined;
  for (const [layer, values] of layers) {
    merged = merge(merged, values);
    if (layer !== 'session' && typeof values.model === 'string') defaultModel = values.model.trim();
    for (const [path, value] of leaves(values)) if (value !== undefined) origins[path.join('.')] = layer;
  }
  return { settings: { ...settingsSchema.parse(merged), defaultModel }, origins };
}

/** A session's own settings. */
export interface SessionLayers {
  /** What was chosen for it. */
  chosen: Patch;
  /** The defaults that it began with, which a later change in the settings does not loosen or move. */
  started: Partial<Pick<Settings, 'approval' | 'mode' | 'disable' | 'model'>>;
  /** Its model was named by a flag or a variable, and so follows those. */
  modelFromLaunch?: boolean;
}

/** Puts a session's layers around the launch's. A project's restrictions hold for older sessions too. */
export function stackSession(
  files: [Layer, Patch][],
  launch: Patch,
  { chosen, started, modelFromLaunch }: SessionLayers,
) {
  const { model, approval, mode, disable } = started;
  const kept: Patch = { mode };
  if (approval || mode) {
    const { settings, origins } = stack(files);
    const now = {
      approval: settings.approval,
      disable: settings.disable,
      mode: origins.mode === 'project' ? settings.mode : 'build',
    };
    const stricter = onlyTightening(now, { approval, mode, disable });
    Object.assign(kept, {
      approval: approval && (stricter.approval ?? approval),
      disable: disable && stricter.disable,
    });
    if (mode) kept.mode = stricter.mode ?? mode;
  }
  const followsLaunch = modelFromLaunch || !model;
  return stack([
    ...files,
    ['session', followsLaunch ? { ...kept, model } : kept],
    ['launch', launch],
    ['session', followsLaunch ? chosen : { model, ...chosen }],
  ]);
}
