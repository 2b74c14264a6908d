import { posix } from 'node:path';
import type { CommandProposal } from '../../../shared/proposal.ts';
import type { Requirement, RuleDecision } from '../decide.ts';
import {
  baseRequirement,
  type CallerWithApproval,
  pathMatcher,
  secretRequirements,
  settingsRequirements,
} from '../requirements.ts';
import { actionOf } from '../table.ts';
import type { Analysis, CommandPart } from './analyse.ts';
import { fileArguments } from './file-arguments.ts';
import { type CommandFolders, resolvePath } from './paths.ts';
import { allows, restricts, suggest } from './patterns.ts';
import { programOf, type Word } from './script.ts';

const notAFile = /^\/dev\/(?:null|stdout|stderr|tty|fd\/[12])$/;
const printsFiles =
  /^(?:cat|bat|tac|nl|head|tail|less|more|[ef]?grep|rg|sed|[gm]?awk|cut|sort|diff|strings|base64|xxd|od)$/;

const reaches = {
  network: 'It wants the whole network: every host, the services of this computer and your SSH agent.',
  unsandboxed: 'It would run outside the sandbox.',
};

/** Each command in the line must be allowed, and so must each file that it redirects to. */
export function commandRequirements(
  caller: CallerWithApproval,
  proposal: CommandProposal,
  analysis: Analysis,
  project: CommandFolders,
  decide: (requirement: Requirement) => RuleDecision,
): Requirement[] {
  const parts = analysis.parts.length > 0 ? analysis.parts : [{ variables: [], words: [], piped: [], origins: [] }];
  const running = parts.flatMap((part) => partRequirements(caller, proposal, part, decide));
  // Tenon composed such a line itself, and its redirects go to the private temporary folder.
  return proposal.purpose ? running : [...running, ...fileRequirements(caller, proposal, analysis, project)];
}

function partRequirements(
  caller: CallerWithApproval,
  proposal: CommandProposal,
  part: CommandPart,
  decide: (requirement: Requirement) => RuleDecision,
): Requirement[] {
  const pattern = suggest(part);
  const forPart = (requirement: Requirement, key: string): Requirement => ({
    ...requirement,
    matches: (text, policy) => (policy === 'allow' ? allows(text, part) : restricts(text, part)),
    remedy: { key, pattern: pattern ?? `${programOf(part.words)} *`, safe: pattern !== undefined },
  });
  const base = baseRequirement(caller, actionOf(proposal));
  const composed = proposal.purpose !== undefined || caller.group === 'git';
  const commandKeys = [
    { key: 'run_command', rank: 2, patternsOnly: composed },
    { key: 'shell', rank: 1, patternsOnly: composed },
  ];
  const ordinary = forPart({ ...base, keys: [...base.keys, ...commandKeys] }, 'run_command');
  const reach = (key: keyof typeof reaches) =>
    forPart({ ...base, keys: [{ key, rank: 2 }], fallback: 'ask', reason: reaches[key] }, key);

  const requirements = [ordinary];
  if (proposal.unsandboxed || proposal.network) {
    const wider = reach(proposal.unsandboxed ? 'unsandboxed' : 'network');
    // A rule that lets this specific command use the network also lets it run.
    const { policy, rule } = decide(wider);
    if (policy === 'allow' && /[^*\s]/.test(rule?.pattern ?? '')) ordinary.fallback = 'allow';
    requirements.unshift(wider);
  }
  // Outside the sandbox there is a network too, so a rule against that still holds.
  if (proposal.unsandboxed && proposal.network) requirements.push({ ...reach('network'), fallback: 'allow' });
  return part.implied ? requirements.map(onlyIfNamed) : requirements;
}

function onlyIfNamed(requirement: Requirement): Requirement {
  return {
    ...requirement,
    keys: requirement.keys.map((key) => ({ ...key, patternsOnly: true })),
    matches: (pattern, policy) => pattern.trim() !== '*' && requirement.matches(pattern, policy),
    fallback: 'allow',
  };
}

function fileRequirements(
  caller: CallerWithApproval,
  proposal: CommandProposal,
  { parts, writes, reads }: Analysis,
  project: CommandFolders,
): Requirement[] {
  const start = { ...project, cwd: resolvePath(proposal.folder, project) };
  const pathOf = ({ text }: Word) => posix.relative(resolvePath('.', project), resolvePath(text, start));
  const changesFolder = parts.some(({ words }) => /^(?:cd|pushd)$/.test(programOf(words)));
  // What is written to an overlay is judged afterwards, by its real path.
  const written = proposal.rehearsed || proposal.dryRun ? [] : writes.filter(({ text }) => !notAFile.test(text));
  const printed = parts.flatMap(({ words }) => (printsFiles.test(programOf(words)) ? fileArguments(words) : []));
  const confined = proposal.shell === 'sandboxed' && !proposal.unsandboxed;
  const isVisible = ({ text }: Word) => !text.startsWith('-') && !(confined && /^(?:~|\$|\.\.\/)/.test(text));

  const write = (target: Word): Requirement => {
    const path = pathOf(target);
    const unknown = target.dynamic || target.text.startsWith('~') || (changesFolder && !target.text.startsWith('/'));
    const matches: Requirement['matches'] = (pattern, policy, prefix) => {
      const match = pathMatcher(path)(pattern, policy, prefix);
      if (!unknown || pattern.trim() === '*') return match;
      return policy !== 'allow' && (match || 'maybe');
    };
    const requirement = baseRequirement(caller, 'edit', { matches, reason: `It writes to ${target.text}.` });
    return { ...requirement, keys: [{ key: 'edit', rank: 1 }], remedy: { key: 'edit', safe: false } };
  };
  const secrets = [...reads, ...printed].filter(isVisible).map(pathOf);
  return [
    ...written.map(write),
    // In the sandbox these cannot be written, or cannot take effect.
    ...(confined ? [] : settingsRequirements(written.map(pathOf))),
    ...secretRequirements(secrets.filter((path) => !confined || !path.startsWith('../'))),
  ];
}
