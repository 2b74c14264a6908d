import type { ToolCall, ToolCallContent, ToolKind } from '@agentclientprotocol/sdk';
import type { FileDiff } from '../../../shared/changes.ts';
import type { CallResult } from '../../../shared/events.ts';
import type { ChangesProposal, Proposal } from '../../../shared/proposal.ts';
import type { Client } from '../../../shared/protocol/client.ts';
import { rehearsalLines } from '../../../shared/rehearsal.ts';
import { cautionsOf, drawnFiles, fileAction, resultRemark, sourceOf, titleOf } from '../../../shared/wording.ts';
import { stripControls } from '../cli/print.ts';
import type { Editor } from './editor.ts';

const longestResult = 8000;

export const textContent = (text: string): ToolCallContent => ({ type: 'content', content: { type: 'text', text } });

/** Editors draw text as Markdown, so what a program or a file said goes in a fence that it cannot close. */
export function codeContent(code: string, language = ''): ToolCallContent {
  const fence = '`'.repeat((code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2) + 1);
  return textContent(`${fence}${language}\n${stripControls(code).trimEnd()}\n${fence}`);
}

function rehearsalContent({ rehearsal }: ChangesProposal): ToolCallContent[] {
  const texts = rehearsal ? [rehearsal.output, rehearsalLines(rehearsal).join('\n')] : [];
  return texts.flatMap((text) => (text.trim() ? codeContent(text) : []));
}

function kindOf(proposal: Proposal): ToolKind {
  switch (proposal.kind) {
    case 'read':
      return proposal.activity;
    case 'changes': {
      if (proposal.rehearsal) return 'execute';
      const files = drawnFiles(proposal.files);
      if (files.every(({ movedFrom }) => movedFrom)) return 'move';
      return files.every(({ after }) => after === null) ? 'delete' : 'edit';
    }
    case 'outside':
      return proposal.service === 'mcp' || proposal.service === 'plugin' ? 'other' : 'fetch';
    default:
      return 'execute';
  }
}

/** Draws calls for an editor, by the kind of their proposal and result. */
export class ToolCallDrawer {
  constructor(
    private readonly tenon: Client,
    private readonly editor: Editor,
  ) {}

  async proposal(proposal: Proposal): Promise<Omit<ToolCall, 'toolCallId'> & { content: ToolCallContent[] }> {
    const { verb, subject } = titleOf(proposal);
    const cautions = cautionsOf(proposal).map(({ text }) => `(${text})`);
    const drawn = { title: [verb, subject, ...cautions].filter(Boolean).join(' '), kind: kindOf(proposal) };
    if (proposal.kind === 'changes') {
      const locations = drawnFiles(proposal.files).map(({ path, hunks }) => ({
        path: this.editor.absolute(path),
        line: hunks[0]?.newStart,
      }));
      return { ...drawn, locations, content: [...rehearsalContent(proposal), ...(await this.diffs(proposal.files))] };
    }
    const paths = (proposal.kind === 'read' && proposal.activity === 'read' && proposal.paths) || [];
    const source = paths.length > 0 ? undefined : sourceOf(proposal);
    return {
      ...drawn,
      locations: paths.map((path) => ({ path: this.editor.absolute(path) })),
      content: source ? [codeContent(source.code, source.language)] : [],
    };
  }

  async result(result: CallResult, proposal?: Proposal): Promise<Pick<ToolCall, 'status' | 'content'>> {
    const { view, text } = result;
    const remark = resultRemark(result, proposal);
    const status = result.status === 'done' && remark?.tone !== 'danger' ? 'completed' : 'failed';
    const remarks = remark ? [textContent(remark.text)] : [];
    if (view?.kind === 'command' && proposal?.kind === 'changes') {
      const { content } = await this.proposal(view.written ?? proposal);
      return { status, content: [...content, ...remarks] };
    }
    if (view?.kind === 'command') return { status, content: [codeContent(view.output), ...remarks] };
    if (view?.kind === 'edit' && proposal?.kind === 'changes') {
      const errors = view.diagnosis?.state === 'checked' ? view.diagnosis.errors : [];
      const lines = errors.map(({ file, line, message }) => `${file}:${line}: ${message}`);
      const found = lines.length > 0 ? [textContent('New errors:'), codeContent(lines.join('\n'))] : [];
      return { status, content: [...(await this.diffs(view.written ?? proposal.files)), ...remarks, ...found] };
    }
    const shown = text.length > longestResult ? `${text.slice(0, longestResult)}\n…` : text;
    return { status, content: [codeContent(shown)] };
  }

  private diffs(files: FileDiff[]): Promise<ToolCallContent[]> {
    return Promise.all(
      drawnFiles(files).map(async (file): Promise<ToolCallContent> => {
        const before = file.before ?? files.find(({ path }) => path === file.movedFrom)?.before ?? null;
        const sides = await this.tenon
          .request('changes/texts', { before, after: file.after })
          .catch(() => ({ reason: 'It is no longer stored.' }));
        if (sides.reason !== undefined) return codeContent(`${fileAction(file).verb} ${file.path}: ${sides.reason}`);
        const oldText = before === null ? null : sides.original;
        return { type: 'diff', path: this.editor.absolute(file.path), oldText, newText: sides.modified };
      }),
    );
  }
}
