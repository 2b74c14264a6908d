import { posix } from 'node:path';
import { messageOf } from '../../shared/errors.ts';
import { type WorkMode, workModes } from '../../shared/modes.ts';
import type { Policy, Rule, RuleLayer } from '../../shared/protocol/permissions.ts';
import { entriesOf, isRecord, type JsonEntry, merge, type Patch } from '../config/jsonc.ts';
import { strictest } from './decide.ts';
import { keyOf, patternOf, type Target, targetsOf } from './rule-syntax.ts';
import { identityOf, nameOf, type RulesFile, untilFixed } from './rules.ts';

export interface RuleContext {
  aliases?: ReadonlyMap<string, string>;
  /** The project's folder and the user's home folder on the host, with forward slashes. */
  root?: string;
  home?: string;
  /** The folder that the file's relative paths start in, if that is not the project's. */
  base?: string;
}

const policies: Policy[] = ['allow', 'ask', 'deny'];
const policyOf = (value: unknown) =>
  policies.find((word) => typeof value === 'string' && word === value.trim().toLowerCase());

/** Claude Code keeps these beside its lists. They are settings, not rules. */
const claudeSettings = /^(?:defaultMode|additionalDirectories|disable\w+Mode|blockReads\w+)$/;

/** The path to the project from the folder in which a pattern starts. It is empty for the project's own. */
function prefixOf({ key, pattern = '' }: Target, { root, home, base }: RuleContext): string {
  if (!root || key === 'outside') return '';
  if (pattern.startsWith('//') || pattern.startsWith(`${root}/`)) return root.replace(/^\//, '');
  const start = pattern.startsWith('~/') ? home : base;
  return start ? posix.relative(start, root) : '';
}

/** Reads a rules file in Tenon's form or in Claude Code's. A restriction that it cannot read makes the file broken. */
class RulesReader {
  private readonly rules = new Map<string, Rule>();
  private readonly problems: string[] = [];
  private broken = false;

  constructor(
    private readonly layer: RuleLayer,
    private readonly name: string,
    private readonly context: RuleContext,
  ) {}

  read(text: string): RulesFile {
    try {
      this.readKeys(entriesOf(text, this.name));
    } catch (error) {
      this.problems.push(`${messageOf(error)}. ${untilFixed}`);
      this.broken = true;
    }
    return { name: this.name, rules: [...this.rules.values()], problems: this.problems, broken: this.broken };
  }

  private readKeys(entries: JsonEntry[], mode?: WorkMode): void {
    for (const { key, value, entries: inner } of entries) {
      const listPolicy = policyOf(key);
      if (/^(?:\$|\/\/|_)/.test(key)) continue;
      if (key === 'modes' && !mode) this.readModes(inner);
      else if (/^permissions?$/.test(key) && inner) this.readKeys(inner, mode);
      else if (claudeSettings.test(key)) this.problems.push(`${this.name}: "${key}" is not a rule, and is left out.`);
      else if (listPolicy) for (const entry of [value].flat()) this.readEntry(entry, listPolicy, mode, true);
      else if (key.includes('(')) this.readEntry(key, this.policy(value, { key }), mode);
      else if (inner) this.readPatterns(keyOf(key, this.context.aliases), inner, mode);
      else this.add({ key: keyOf(key, this.context.aliases) }, this.policy(value, { key }), mode);
    }
  }

  private readModes(entries: JsonEntry[] = [{ key: '', value: null }]): void {
    for (const { key, entries: inner } of entries) {
      const mode = workModes.find((known) => known === key.trim().toLowerCase());
      if (mode && inner) this.readKeys(inner, mode);
      else this.unreadable(`"modes" holds rules for ${workModes.join(', ')} only`, 'deny');
    }
  }

  private readEntry(entry: unknown, policy: Policy, mode?: WorkMode, inList = false): void {
    const listed = inList && typeof entry === 'string' && entry;
    const targets = typeof entry === 'string' ? targetsOf(entry, policy, this.context.aliases) : undefined;
    if (!targets) this.unreadable(`Tenon cannot tell what ${JSON.stringify(entry)} covers`, policy);
    for (const target of targets ?? []) this.add({ ...target, ...(listed && { listed }) }, policy, mode);
  }

  private readPatterns(key: string, entries: JsonEntry[], mode?: WorkMode): void {
    for (const { key: written, value } of entries) {
      // `{"deny": ["rm *"]}` is `{"rm *": "deny"}` the other way round.
      const reversed = policyOf(value) ? undefined : policyOf(written);
      const policy = reversed ?? this.policy(value, { key, pattern: written });
      for (const text of reversed ? [value].flat() : [written]) {
        const pattern = typeof text === 'string' && !isRecord(value) ? patternOf(key, text, policy) : undefined;
        if (pattern !== undefined) this.add({ key, pattern }, policy, mode);
        else
          this.unreadable(
            `nothing can match ${nameOf({ key, pattern: typeof text === 'string' ? text : written })}`,
            policy,
          );
      }
    }
  }

  private policy(value: unknown, target: Target): Policy {
    const problem = `${JSON.stringify(value)} for ${nameOf(target)} is not allow, ask or deny, so it counts as ask`;
    if (!policyOf(value)) this.problems.push(`${this.name}: ${problem}`);
    return policyOf(value) ?? 'ask';
  }

  /** Of a rule that is written twice, the stricter counts. */
  private add(target: Target & Pick<Rule, 'listed'>, policy: Policy, mode?: WorkMode): void {
    const prefix = prefixOf(target, this.context);
    const rule: Rule = { ...target, ...(mode && { mode }), ...(prefix && { prefix }), policy, layer: this.layer };
    this.rules.set(identityOf(rule), strictest(this.rules.get(identityOf(rule)) ?? rule, rule));
  }

  private unreadable(problem: string, policy: Policy): void {
    this.problems.push(`${this.name}: ${problem}. ${policy === 'allow' ? 'That rule does nothing.' : untilFixed}`);
    this.broken ||= policy !== 'allow';
  }
}

export function parseRules(text: string, layer: RuleLayer, name: string, context: RuleContext = {}): RulesFile {
  return new RulesReader(layer, name, context).read(text);
}

type RuleId = Pick<Rule, 'key' | 'pattern' | 'mode'>;

/** The patch that sets or removes one rule in a rules file, however the file spells it. */
export function rulePatch(
  file: Patch,
  rule: RuleId,
  policy: Policy | null,
  aliases?: ReadonlyMap<string, string>,
): Patch {
  if (rule.mode) {
    const modes = Object.entries(isRecord(file.modes) ? file.modes : {});
    const [name = rule.mode, keys] = modes.findLast(([spelling]) => spelling.trim().toLowerCase() === rule.mode) ?? [];
    return { modes: { [name]: rulePatch(isRecord(keys) ? keys : {}, { ...rule, mode: undefined }, policy, aliases) } };
  }
  const isThis = (entry: unknown, as: Policy = 'ask') =>
    targetsOf(String(entry), as, aliases)?.some(({ key, pattern }) => key === rule.key && pattern === rule.pattern);
  const spellings = Object.keys(file).filter((key) => keyOf(key, aliases) === rule.key);
  const patch: Patch = {};
  for (const [key, value] of Object.entries(file)) {
    const list = policyOf(key);
    if (list && [value].flat().some((entry) => isThis(entry, list)))
      patch[key] = [value].flat().filter((entry) => !isThis(entry, list));
    else if (/^permissions?$/.test(key) && isRecord(value)) patch[key] = rulePatch(value, rule, null, aliases);
    else if (key.includes('(') && isThis(key, policyOf(value))) patch[key] = null;
    else if (spellings.includes(key) && key !== spellings.at(-1)) patch[key] = valueAfter(value, rule, null);
  }
  const key = spellings.at(-1) ?? rule.key;
  return { ...patch, [key]: valueAfter(file[key], rule, policy) };
}

/** What becomes of a key's value, as a patch. */
function valueAfter(old: unknown, { key, pattern }: RuleId, policy: Policy | null) {
  if (!isRecord(old)) {
    if (pattern === undefined) return policy;
    return policy ? { '*': old, [pattern]: policy } : undefined;
  }
  const same = Object.keys(old).filter(
    (written) => patternOf(key, written, policyOf(old[written]) ?? 'ask') === pattern,
  );
  const patch = { ...Object.fromEntries(same.map((written) => [written, null])), [pattern ?? '*']: policy };
  return Object.keys(merge(old, patch)).length > 0 ? patch : null;
}
