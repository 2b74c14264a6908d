import {
  Bot,
  Braces,
  FileMinus,
  FilePen,
  FilePlus,
  Files,
  FileText,
  Globe,
  Plug,
  SquareTerminal,
  Wrench,
} from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { FileDiff } from '../../../shared/changes.ts';
import { revealed } from '../../../shared/escape.ts';
import { count } from '../../../shared/format.ts';
import type { ChangesProposal, CommandProposal, Proposal } from '../../../shared/proposal.ts';
import { modeNote } from '../../../shared/rehearsal.ts';
import { toolLabel } from '../../../shared/tool-labels.ts';
import { drawnFiles, fileAction, sourceOf, titleOf } from '../../../shared/wording.ts';
import { Chip } from '../../ui/Chip.tsx';
import { Highlighted } from '../../ui/Code.tsx';
import { DiffStat, InlineDiff } from '../../ui/InlineDiff.tsx';
import { Output } from './Output.tsx';
import { OtherChanges } from './Rehearsal.tsx';

const fewLines = 24;
const fewFiles = 5;
const fewRows = 30;

function Title({ icon, verb, children }: { icon: ReactNode; verb?: string; children?: string }) {
  return (
    <>
      {icon}
      {verb && <span className="card-verb">{verb}</span>}
      {children && (
        <span className={verb ? 'truncate mono' : 'truncate'} title={children}>
          {revealed(children)}
        </span>
      )}
    </>
  );
}

const fileIcons = { Move: <FilePen />, Create: <FilePlus />, Delete: <FileMinus />, Edit: <FilePen /> };

function FileTitle({ file }: { file: FileDiff }) {
  const { verb, subject } = fileAction(file);
  const note = modeNote(file);
  return (
    <>
      <Title icon={fileIcons[verb]} verb={verb}>
        {subject}
      </Title>
      {note && <Chip>{note}</Chip>}
      <DiffStat {...file} />
    </>
  );
}

function ChangesTitle({ files }: { files: FileDiff[] }) {
  if (files.length === 1 && files[0]) return <FileTitle file={files[0]} />;
  const total = (part: 'added' | 'removed') => files.reduce((sum, file) => sum + file[part], 0);
  return (
    <>
      <Title icon={<Files />} verb={`Change ${count(files.length, 'file')}`} />
      <DiffStat added={total('added')} removed={total('removed')} />
    </>
  );
}

function RehearsalTitle({ proposal, open }: { proposal: ChangesProposal; open: boolean }) {
  const { verb, subject, stat } = titleOf(proposal, open);
  return (
    <>
      <Title icon={<SquareTerminal />} verb={verb}>
        {subject}
      </Title>
      {stat && <DiffStat {...stat} />}
    </>
  );
}

function CommandTitle({ command, open }: { command: CommandProposal; open: boolean }) {
  const { line, folder, shell, network, unsandboxed, background, dryRun } = command;
  const place = folder && folder !== '.' ? ` in ${folder}` : '';
  return (
    <>
      <Title icon={<SquareTerminal />} verb={open && !dryRun ? `Run a command${place}` : titleOf(command, open).verb}>
        {open ? undefined : line}
      </Title>
      {(unsandboxed || (open && shell !== 'sandboxed')) && <Chip tone="warning">No sandbox</Chip>}
      {network && <Chip tone="warning">Whole network</Chip>}
      {open && background && <Chip>Background</Chip>}
    </>
  );
}

interface TitleProps {
  proposal?: Proposal;
  tool: string;
  /** The card's body is visible, so the title need not repeat it. */
  open: boolean;
  delegates?: boolean;
}

export function ProposalTitle({ proposal, tool, open, delegates }: TitleProps) {
  switch (proposal?.kind) {
    case 'changes':
      if (proposal.rehearsal) return <RehearsalTitle proposal={proposal} open={open} />;
      return <ChangesTitle files={drawnFiles(proposal.files)} />;
    case 'command':
      return <CommandTitle command={proposal} open={open} />;
    case 'eval':
      return <Title icon={<Braces />} verb="Run a script" />;
    case 'read':
      return <Title icon={delegates ? <Bot /> : <FileText />}>{proposal.summary}</Title>;
    case 'outside':
      return (
        <>
          <Title icon={proposal.service === 'mcp' || proposal.service === 'plugin' ? <Plug /> : <Globe />}>
            {proposal.summary}
          </Title>
          {proposal.privateAddress && <Chip tone="warning">Private address</Chip>}
        </>
      );
    default:
      return <Title icon={<Wrench />}>{toolLabel(tool)}</Title>;
  }
}

function Changes({ files, named = files.length > 1 }: { files: FileDiff[]; named?: boolean }) {
  const [all, setAll] = useState(false);
  const long =
    files.length > fewRows ||
    files.some(({ hunks }, index) => hunks.flatMap(({ lines }) => lines).length > (index < fewFiles ? fewLines : 0));
  return (
    <>
      {(all ? files : files.slice(0, fewRows)).map((file, index) => (
        <div key={file.path} className="card-file">
          {named && (
            <div className="card-head">
              <FileTitle file={file} />
            </div>
          )}
          {(all || index < fewFiles) && <InlineDiff diff={file} maxLines={all ? Infinity : fewLines} />}
        </div>
      ))}
      {long && !all && (
        <button type="button" className="card-more" onClick={() => setAll(true)}>
          Show the whole change{files.length > fewRows && `, with ${count(files.length - fewRows, 'more file')}`}
        </button>
      )}
    </>
  );
}

function Source({ code, language }: { code: string; language?: string }) {
  return (
    <pre className="card-source" data-language={language}>
      <Highlighted code={revealed(code)} language={language} />
    </pre>
  );
}

/** The sections of a card that show exactly what will happen. Only a diff is ever cut short. */
export function ProposalBody({ proposal, pending }: { proposal: Proposal; pending?: string }) {
  const source = sourceOf(proposal);
  if (proposal.kind !== 'changes') return source ? <Source {...source} /> : null;
  const { files, rehearsal } = proposal;
  if (!rehearsal) return <Changes files={drawnFiles(files)} />;
  return (
    <>
      {source && <Source {...source} />}
      <Output text={rehearsal.output} end="tail" />
      <OtherChanges rehearsal={rehearsal} pending={pending} />
      <Changes files={drawnFiles(files)} named />
    </>
  );
}
