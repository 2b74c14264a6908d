import type { FileDiff } from './changes.ts';
import type { ChangesProposal } from './proposal.ts';

export interface Match {
  path: string;
  line?: number;
  text?: string;
}

/** A diagnostic, a lint or security finding, or a failed test, whose name is then the `rule`. */
export interface Finding {
  file: string;
  line: number;
  column?: number;
  rule: string;
  severity: 'error' | 'warning' | 'info';
  message: string;
}

export interface Citation {
  title: string;
  url: string;
  snippet?: string;
}

export interface Todo {
  content: string;
  status: 'pending' | 'in_progress' | 'completed';
}

/** The errors that a change introduces. `unchecked` is never shown as clean. `missed` says what was not looked for. */
export type Diagnosis =
  { state: 'checked'; errors: Finding[]; missed?: string } | { state: 'unchecked'; reason: string };

/** How a result is drawn. A result without a view is shown as its text. */
export type ResultView =
  | { kind: 'matches'; matches: Match[] }
  | {
      kind: 'command';
      output: string;
      exitCode: number | null;
      timedOut?: boolean;
      job?: string;
      jobEnd?: 'exited' | 'killed';
      /** What became of the changes that a rehearsal held back. */
      rehearsed?: 'applied' | 'revised' | 'discarded';
      /** What came of them, if the user revised them. */
      written?: ChangesProposal;
      diagnosis?: Diagnosis;
    }
  | { kind: 'findings'; summary: string; passed: boolean; findings: Finding[] }
  /** `fromJob`: one of the project's jobs served the page, so the model may have written it. */
  | { kind: 'citations'; citations: Citation[]; fromJob?: boolean }
  /** A page in the browser, with the number of its new errors, failed requests and blocked hosts. */
  | { kind: 'page'; problems: number }
  | { kind: 'answer'; markdown: string; sources?: Match[] }
  /** Without an `answer` it was skipped, or waits for the user's next message. */
  | { kind: 'question'; question: string; choices: string[]; answer?: string }
  | { kind: 'todos'; todos: Todo[] }
  /** `revised`: the user changed the proposal in review, and `written` is what came of it. */
  | { kind: 'edit'; diagnosis?: Diagnosis; revised?: boolean; written?: FileDiff[] };
