import type { ApprovalMode, WorkMode } from '../../shared/modes.ts';
import type { CommandProposal, Grant, Proposal, Verdict } from '../../shared/proposal.ts';
import type { Policy, Rule, RuleLayer } from '../../shared/protocol/permissions.ts';
import { routineReasons } from '../../shared/wording.ts';
import { merge, type Patch } from '../config/jsonc.ts';
import { analyse, dialectOf } from './command/analyse.ts';
import { readingOf } from './command/read-only.ts';
import { refusal } from './command/refused.ts';
import { commandRequirements } from './command/requirements.ts';
import { decide, type Requirement, type RuleDecision } from './decide.ts';
import { baseRequirement, type CallerWithApproval, contentRequirement, requirementsOf } from './requirements.ts';
import { layered, nameOf, type RuleSet } from './rules.ts';
import { actionOf, type Caller, modeAllows, usualAction } from './table.ts';

export interface Situation {
  approval: ApprovalMode;
  mode: WorkMode;
  rules: RuleSet;
  /** The project's folder and the user's home folder, on the host. */
  root: string;
  home: string;
}

/** What must be allowed for a proposal, which can depend on the approval mode and the rules. */
type Requirements = (situation: Situation) => Requirement[];

const sources: Record<RuleLayer, string> = {
  bundled: "Tenon's own permissions",
  user: 'your permissions.json',
  inherited: 'a permissions.json outside the project',
  claude: "Claude Code's settings in .claude",
  project: '.tenon/permissions.json',
  granted: 'what was allowed for this project',
  session: 'what was allowed for this session',
};

export async function verdictOf(caller: Caller, proposal: Proposal, situation: Situation): Promise<Verdict> {
  const { mode, rules } = situation;
  const action = actionOf(proposal);
  if (proposal.kind === 'command' && action === 'read' && (await evadesReadRules(proposal, situation))) {
    return verdictOf(caller, { ...proposal, readOnly: false, rehearsed: false }, situation);
  }
  if (!modeAllows(mode, action)) {
    const except =
      caller.tool === 'run_command' ? ' Commands that only read the project, such as git log, do run.' : '';
    return {
      policy: 'deny',
      reason: `${routineReasons[action]} That is not allowed in ${mode} mode; only the user can switch to build.${except}`,
    };
  }
  const doubt = rules.broken && action !== 'read' ? rules.problems.join(' ') : undefined;
  if (proposal.kind === 'command') {
    const verdict = await commandVerdict(caller, proposal, situation, doubt);
    if (verdict.policy !== 'ask' || !proposal.notRehearsed) return verdict;
    const special = verdict.reason === routineReasons.command ? '' : ` ${verdict.reason}`;
    return { ...verdict, reason: `Not rehearsed: ${proposal.notRehearsed}.${special}` };
  }
  if (proposal.kind === 'changes' && proposal.rehearsal) {
    const { command, git } = proposal.rehearsal;
    // The changes go by the rules for edits. To write git's data is to run a command, as it is with the git tools.
    const edits: Requirements = ({ approval }) => requirementsOf({ tool: 'edit', group: 'edit', approval }, proposal);
    return commandVerdict(caller, { ...command, rehearsed: git.length === 0, dryRun: true }, situation, doubt, edits);
  }
  return combineDecisions(({ approval }) => requirementsOf({ ...caller, approval }, proposal), situation, doubt);
}

/** A rule that limits what the reading tools see cannot be applied to a command, which is then judged as any other. */
async function evadesReadRules({ line, rehearsed }: CommandProposal, { rules, mode }: Situation): Promise<boolean> {
  const reading = rehearsed ? { readsFiles: true, git: undefined } : readingOf(await analyse(line));
  if (!reading || rules.broken) return true;
  const printsContent = reading.readsFiles || reading.git === 'content';
  return restrictsAny(printsContent ? contentKeys : ['files', 'list_files'], rules, mode);
}

/** The keys whose rules limit what is shown of a file. */
export const contentKeys = ['read', 'files', 'read_file', 'search', 'grep'];

export function restrictsAny(keys: string[], rules: RuleSet, mode: WorkMode): boolean {
  return [...rules.rules, ...rules.tightening.flat()].some(
    (rule) => rule.policy !== 'allow' && (rule.mode ?? mode) === mode && keys.includes(rule.key),
  );
}

async function commandVerdict(
  caller: Caller,
  proposal: CommandProposal,
  situation: Situation,
  doubt: string | undefined,
  others?: Requirements,
): Promise<Verdict> {
  const { root, home, mode } = situation;
  const analysis = await analyse(proposal.line, dialectOf(proposal));
  const refused = refusal(analysis, { home, cwd: `${root}/${proposal.folder}` });
  if (refused) return { policy: 'deny', reason: `Tenon always refuses ${refused}, in every mode.` };
  const requirements: Requirements = (now) => [
    ...(others?.(now) ?? []),
    ...commandRequirements(
      { ...caller, approval: now.approval },
      proposal,
      analysis,
      { home, cwd: root },
      (requirement) => decide(requirement, now.rules, mode),
    ),
  ];
  const unclear = analysis.understood ? undefined : 'Tenon cannot tell all that this command line would run.';
  return combineDecisions(requirements, situation, doubt ?? unclear);
}

/** A `doubt` is a reason to ask that no rule overrides. */
function combineDecisions(requirements: Requirements, situation: Situation, doubt: string | undefined): Verdict {
  const open = unmet(requirements, situation);
  const denied = open.find(({ policy }) => policy === 'deny');
  if (denied) return { policy: 'deny', reason: reasonOf(denied) };
  const [first] = open;
  if (doubt) {
    const remedy = situation.rules.broken ? 'fix that file' : 'write the command out in plain form';
    return { policy: 'ask', reason: first ? `${reasonOf(first)} ${doubt}` : doubt, remedy };
  }
  if (!first) return { policy: 'allow' };
  const grant = grantFor(open, requirements, situation);
  const said = [...new Set(open.map(reasonOf))];
  const distinct = said
    .slice(0, 100)
    .filter((reason) => !said.some((other) => other !== reason && other.startsWith(reason)));
  const reason = distinct.slice(0, 3).join(' ');
  const secretFiles = open.flatMap(({ requirement }) => requirement.secretFile ?? []);
  const remedy = remedyFor(open, requirements, situation);
  return { policy: 'ask', reason, remedy, ...(grant && { grant }), ...(secretFiles[0] && { secretFiles }) };
}

type Unmet = RuleDecision & { requirement: Requirement };

function unmet(requirements: Requirements, situation: Situation): Unmet[] {
  return requirements(situation)
    .map((requirement) => ({ requirement, ...decide(requirement, situation.rules, situation.mode) }))
    .filter(({ policy }) => policy !== 'allow');
}

function reasonOf({ requirement, rule, policy }: Unmet): string {
  if (!rule) return requirement.reason;
  const verb = policy === 'deny' ? 'denies it' : rule.policy === 'deny' ? 'may apply' : 'asks first';
  const named = `The rule ${nameOf(rule)} in ${sources[rule.layer]} ${verb}.`;
  return policy === 'deny' ? named : `${requirement.reason} ${named}`;
}

export function rulesOf({ key, patterns }: Grant, layer: RuleLayer): Rule[] {
  const rule = { key, policy: 'allow', layer } as const;
  return patterns.length > 0 ? patterns.map((pattern) => ({ ...rule, pattern })) : [rule];
}

/** Offered only if it would really let the same call run without a card. */
function grantFor(open: Unmet[], requirements: Requirements, situation: Situation): Grant | undefined {
  const key = open[0]?.requirement.remedy.key;
  const remedies = open.map(({ requirement }) => requirement.remedy).filter((remedy) => remedy.key === key);
  if (!key || !remedies.every(({ safe }) => safe)) return undefined;
  const patterns = [...new Set(remedies.flatMap(({ pattern }) => pattern ?? []))];
  const wider = remedies[0]?.wider;
  const grant = { key, patterns, ...(wider && { wider: { key, patterns: [wider] } }) };
  const rules = { ...situation.rules, rules: layered([...situation.rules.rules, ...rulesOf(grant, 'session')]) };
  return grant.patterns.length <= 8 && unmet(requirements, { ...situation, rules }).length === 0 ? grant : undefined;
}

function remedyFor(open: Unmet[], requirements: Requirements, situation: Situation): string {
  const asking = open.find(({ rule }) => rule)?.rule;
  if (asking) return `change the rule ${nameOf(asking)} in ${sources[asking.layer]}`;
  const remedies = open.slice(0, 8).map(({ requirement }) => requirement.remedy);
  const key = remedies[0]?.key;
  const allowing = remedies.map(({ key, pattern }) => ({
    [key]: pattern === undefined ? 'allow' : { [pattern]: 'allow' },
  }));
  const rule = JSON.stringify(allowing.reduce<Patch>(merge, {}));
  const approval = (['scoped', 'auto'] as const).find(
    (mode) => !unmet(requirements, { ...situation, approval: mode }).length,
  );
  const flag = approval ? `pass --approval ${approval}, or ` : key === 'unsandboxed' ? 'pass --shell unsafe, or ' : '';
  return `${flag}add ${rule} to permissions.json`;
}

/** The decision on a tool's usual call, with the rule that decides it. */
export function usualDecision(
  caller: Caller,
  { approval, mode, rules }: Omit<Situation, 'root' | 'home'>,
): RuleDecision {
  const action = usualAction(caller, mode);
  if (!modeAllows(mode, action)) return { policy: 'deny' };
  const asker: CallerWithApproval = { ...caller, approval };
  const decision = decide(baseRequirement(asker, action), rules, mode);
  const policy: Policy = rules.broken && action !== 'read' && decision.policy === 'allow' ? 'ask' : decision.policy;
  return { ...decision, policy };
}

/** Whether a search may show lines of a file: no rule for reading it denies or asks. */
export function isSearchable(path: string, { tool, group }: Caller, rules: RuleSet, mode: WorkMode): boolean {
  const content = contentRequirement(path);
  const others = [tool, 'read_file', group, 'files'].map((key, at) => ({
    key,
    rank: at < 2 ? 2 : 1,
    patternsOnly: true,
  }));
  // A rule for every call of a tool has been applied to the call already.
  const byPath: Requirement = {
    ...content,
    keys: others,
    matches: (pattern, ...rest) => pattern.trim() !== '*' && content.matches(pattern, ...rest),
  };
  return [content, byPath].every((requirement) => decide(requirement, rules, mode).policy === 'allow');
}
