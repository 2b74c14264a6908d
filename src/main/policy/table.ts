import type { ApprovalMode, ToolGroupName, WorkMode } from '../../shared/modes.ts';
import type { Proposal } from '../../shared/proposal.ts';
import type { Policy } from '../../shared/protocol/permissions.ts';

export interface Caller {
  tool: string;
  group: ToolGroupName;
}

/** What a call does, as far as the table and the work modes tell things apart. */
export type ActionKind =
  'read' | 'edit' | 'delete' | 'command' | 'test' | 'lint' | 'web' | 'browse' | 'interact' | 'extension' | 'eval';

/** The approval modes in which an action needs no approval. */
const allowedIn: Record<ActionKind, ApprovalMode[]> = {
  read: ['manual', 'scoped', 'auto'],
  edit: ['scoped', 'auto'],
  delete: ['auto'],
  command: ['auto'],
  test: ['auto'],
  lint: ['auto'],
  web: ['auto'],
  // What a page connects to is judged apart, by `hosts`.
  browse: ['manual', 'scoped', 'auto'],
  interact: ['manual', 'scoped', 'auto'],
  extension: ['auto'],
  eval: [],
};

const withinMode: Record<Exclude<WorkMode, 'build'>, ActionKind[]> = {
  plan: ['read', 'web', 'browse', 'lint'],
  assess: ['read', 'web', 'browse', 'interact', 'lint', 'test'],
};

export function tablePolicy(action: ActionKind, approval: ApprovalMode): Policy {
  return allowedIn[action].includes(approval) ? 'allow' : 'ask';
}

export function modeAllows(mode: WorkMode, action: ActionKind): boolean {
  return mode === 'build' || withinMode[mode].includes(action);
}

export function actionOf(proposal: Proposal): ActionKind {
  switch (proposal.kind) {
    case 'changes':
      return 'edit';
    case 'command':
      return proposal.readOnly || proposal.rehearsed ? 'read' : (proposal.purpose ?? 'command');
    case 'outside':
      if (proposal.service === 'browser') return proposal.acts ? 'interact' : 'browse';
      return proposal.service === 'web' || proposal.service === 'host' ? 'web' : 'extension';
    default:
      return proposal.kind;
  }
}

const byGroup: Partial<Record<ToolGroupName, ActionKind>> = {
  edit: 'edit',
  git: 'command',
  checks: 'test',
  web: 'web',
  browser: 'browse',
  eval: 'eval',
  mcp: 'extension',
  plugins: 'extension',
};

const byTool = new Map<string, ActionKind>([
  ['delete_file', 'delete'],
  ['lsp_rename', 'edit'],
  ['run_command', 'command'],
  ['lint_run', 'lint'],
  ['sast_run', 'lint'],
  ['git_status', 'read'],
  ['git_diff', 'read'],
  ['git_log', 'read'],
]);

/** What a tool usually proposes. It serves listings only: a call is judged by what it really proposes. */
export function usualAction({ tool, group }: Caller, mode: WorkMode): ActionKind {
  // Outside build mode it runs the commands that only read.
  if (tool === 'run_command' && mode !== 'build') return 'read';
  return byTool.get(tool) ?? byGroup[group] ?? 'read';
}
