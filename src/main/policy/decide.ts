import type { WorkMode } from '../../shared/modes.ts';
import type { Policy, Rule } from '../../shared/protocol/permissions.ts';
import type { RuleSet } from './rules.ts';

/** One thing in a proposal that must be allowed: a file, a part of a command line, the network, and so on. */
export interface Requirement {
  /** The keys whose rules cover it. A tool's name has rank 2, and a group's rank 1. No wildcard stands for one `byName`. */
  keys: { key: string; rank: number; patternsOnly?: boolean; byName?: boolean }[];
  /** Whether a rule's pattern covers it. `maybe` is for what is known only when it runs. `prefix` is the rule's. */
  matches(pattern: string, policy: Policy, prefix?: string): boolean | 'maybe';
  /** What the table says, for when no rule matches. */
  fallback: Policy;
  /** Why the table asks, as a sentence. */
  reason: string;
  /** The protected file that it would show. */
  secretFile?: string;
  /** The rule that would allow it. `safe` means that a card may offer it, and `wider` is a second pattern to offer. */
  remedy: { key: string; pattern?: string; safe: boolean; wider?: string };
}

export interface RuleDecision {
  policy: Policy;
  /** Absent when the table decided. */
  rule?: Rule;
}

const strictness = { allow: 0, ask: 1, deny: 2 };

export function strictest<Item extends { policy: Policy }>(first: Item, ...others: Item[]): Item {
  return others.reduce((a, b) => (strictness[b.policy] > strictness[a.policy] ? b : a), first);
}

export function decide(requirement: Requirement, { rules, tightening }: RuleSet, mode: WorkMode): RuleDecision {
  const decision = winner(requirement, rules, mode) ?? { policy: requirement.fallback };
  return strictest<RuleDecision>(decision, ...tightening.flatMap((file) => winner(requirement, file, mode) ?? []));
}

/** Any deny wins, and then an entry of an `ask` list. Otherwise the most specific rule does, and `ask` on a tie. */
function winner(requirement: Requirement, rules: Rule[], mode: WorkMode): RuleDecision | undefined {
  const matching = rules.flatMap((rule) => {
    const covers = requirement.keys.find(({ key, byName }) => (byName ? rule.key === key : wildcard(rule.key, key)));
    if (!covers || (rule.mode && rule.mode !== mode)) return [];
    const match =
      rule.pattern === undefined ? !covers.patternsOnly : requirement.matches(rule.pattern, rule.policy, rule.prefix);
    if (!match) return [];
    const doubtful = match === 'maybe';
    const policy: Policy = doubtful ? 'ask' : rule.policy;
    const rank = rule.key.includes('*') ? covers.rank - 0.5 : covers.rank;
    const length = rule.pattern?.replaceAll('*', '').length ?? 0;
    const denies = rule.policy === 'deny' ? (doubtful ? 1 : 2) : Number(rule.policy === 'ask' && Boolean(rule.listed));
    return { policy, rule, order: [denies, rank, length, rule.mode ? 1 : 0, strictness[policy]] };
  });
  const [best] = matching.sort((a, b) => b.order.map((value, at) => value - (a.order[at] ?? 0)).find(Boolean) ?? 0);
  return best && { policy: best.policy, rule: best.rule };
}

/** Whether `text` fits a pattern in which `*` stands for anything. It never backtracks. */
export function wildcard(pattern: string, text: string): boolean {
  const [head = '', ...middle] = pattern.split('*');
  const tail = middle.pop();
  if (tail === undefined) return text === head;
  if (!text.startsWith(head)) return false;
  let at = head.length;
  for (const piece of middle) {
    const found = text.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return at <= text.length - tail.length && text.endsWith(tail);
}
