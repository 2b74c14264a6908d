import { messageOf } from '../../shared/errors.ts';
import { type WorkMode, workModes } from '../../shared/modes.ts';
import type { Policy, Rule, RuleLayer } from '../../shared/protocol/permissions.ts';
import { isRecord, parseJsonc } from '../config/jsonc.ts';

export interface RulesFile {
  rules: Rule[];
  problems: string[];
  /** It could not be read at all, so what it forbids is unknown. */
  broken: boolean;
}

export interface RuleSet extends RulesFile {
  /** An untrusted project's rules, which count only where they are stricter than the outcome of the others. */
  tightening: Rule[];
}

const policies: Policy[] = ['allow', 'ask', 'deny'];

export function parseRules(
  text: string,
  layer: RuleLayer,
  file: string,
  aliases?: ReadonlyMap<string, string>,
): RulesFile {
  const parsed: RulesFile = { rules: [], problems: [], broken: false };

  function add(value: unknown, rule: Pick<Rule, 'key' | 'pattern' | 'mode'>) {
    const policy = policies.find((word) => typeof value === 'string' && word === value.trim().toLowerCase());
    const problem = `${JSON.stringify(value)} for ${nameOf(rule)} is not allow, ask or deny, so it counts as ask`;
    if (!policy) parsed.problems.push(`${file}: ${problem}`);
    parsed.rules.push({ ...rule, policy: policy ?? 'ask', layer });
  }

  function addAll(keys: Record<string, unknown>, mode?: WorkMode) {
    for (const [key, value] of Object.entries(keys)) {
      const rule = { key: aliases?.get(key.trim()) ?? key.trim(), ...(mode && { mode }) };
      if (!isRecord(value)) add(value, rule);
      else for (const [pattern, policy] of Object.entries(value)) add(policy, { ...rule, pattern });
    }
  }

  try {
    const { modes = {}, $schema: _, ...keys } = parseJsonc(text, file);
    addAll(keys);
    for (const [name, rules] of Object.entries(isRecord(modes) ? modes : { modes })) {
      const mode = workModes.find((known) => known === name.trim().toLowerCase());
      if (!mode || !isRecord(rules)) throw new Error(`${file}: "modes" holds rules for ${workModes.join(', ')} only`);
      addAll(rules, mode);
    }
  } catch (error) {
    parsed.problems.push(`${messageOf(error)}. Until it is fixed, everything but reading asks.`);
    parsed.broken = true;
  }
  return parsed;
}

export function nameOf({ key, pattern }: Pick<Rule, 'key' | 'pattern'>): string {
  return pattern === undefined ? JSON.stringify(key) : `${JSON.stringify(key)}: ${JSON.stringify(pattern)}`;
}

/** Later rules replace earlier ones of the same key, pattern and work mode. A card's "always" never replaces a deny. */
export function layered(rules: Rule[]): Rule[] {
  const byIdentity = new Map<string, Rule>();
  for (const rule of rules) {
    const identity = JSON.stringify([rule.key, rule.pattern, rule.mode]);
    const fromCard = rule.layer === 'granted' || rule.layer === 'session';
    if (!fromCard || byIdentity.get(identity)?.policy !== 'deny') byIdentity.set(identity, rule);
  }
  return [...byIdentity.values()];
}

/** `files` are in the order of their layers. */
export function combine(files: RulesFile[], projectTrusted: boolean): RuleSet {
  const rules = files.flatMap((file) => file.rules);
  const untrusted = (rule: Rule) => rule.layer === 'project' && !projectTrusted;
  return {
    rules: layered(rules.filter((rule) => !untrusted(rule))),
    tightening: rules.filter(untrusted),
    problems: files.flatMap(({ problems }) => problems),
    broken: files.some(({ broken }) => broken),
  };
}

/** The patch that sets or removes one rule in a rules file, however the file spells its key and mode. */
export function rulePatch(
  file: Record<string, unknown>,
  rule: Pick<Rule, 'key' | 'pattern' | 'mode'>,
  policy: Policy | null,
  aliases?: ReadonlyMap<string, string>,
) {
  const entry = (parent: unknown, name: string, read: (spelling: string) => string) =>
    Object.entries(isRecord(parent) ? parent : {}).findLast(([spelling]) => read(spelling.trim()) === name) ?? [name];
  const [mode, keys] = rule.mode ? entry(file.modes, rule.mode, (name) => name.toLowerCase()) : [undefined, file];
  const [key, old] = entry(keys, rule.key, (name) => aliases?.get(name) ?? name);
  const patch = { [key]: valueAfter(old, rule.pattern, policy) };
  return mode ? { modes: { [mode]: patch } } : patch;
}

function valueAfter(old: unknown, pattern: string | undefined, policy: Policy | null) {
  if (!isRecord(old)) return pattern === undefined ? policy : { '*': old, [pattern]: policy };
  const isLast = policy === null && Object.keys(old).every((other) => other === (pattern ?? '*'));
  return isLast ? null : { [pattern ?? '*']: policy };
}
