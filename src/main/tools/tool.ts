import type { z } from 'zod';
import type { Revisions } from '../../shared/changes.ts';
import type { CallResult, FilesSeen, SessionEvent } from '../../shared/events.ts';
import type { Usage } from '../../shared/messages.ts';
import type { ToolGroupName } from '../../shared/modes.ts';
import type { ChangesProposal, CommandProposal, OutsidePath, Proposal } from '../../shared/proposal.ts';
import type { Rehearsal } from '../../shared/rehearsal.ts';
import type { Settings } from '../../shared/settings/index.ts';
import type { ResultView } from '../../shared/views.ts';
import type { FileChange } from '../checkout/changes/change.ts';
import type { Checkout } from '../checkout/checkout.ts';
import type { KnownFiles } from '../checkout/files/edit/known-files.ts';
import type { Masker } from '../checkout/secrets/masker.ts';
import type { ReadDenials } from '../checkout/shell/sandbox/denied-files.ts';
import type { Image, ToolSpec } from '../models/model.ts';
import type { AuthorizeHost } from '../network/destination.ts';

/** The model's text and the interface's details, apart. To fail with text alone, throw. */
export interface Outcome extends FilesSeen, Pick<CallResult, 'pinned'> {
  text: string;
  view?: ResultView;
  images?: Image[];
  failed?: boolean;
}

/** File changes are only described; the pipeline reviews, writes and checks them. */
export interface PreparedChanges {
  changes: FileChange[];
  /** What the model is told once they are written. */
  report: string;
  /** What the user has made of them in review already. */
  revisions?: Revisions;
  /** Present if a command made them, on an overlay. */
  rehearsal?: Rehearsal;
}

/** A command that can run with its writes held back. */
export interface Rehearsable {
  /** Why it cannot, if that is known before it is tried. */
  whyNot?: string;
  /** `held` is absent if it changed nothing. */
  rehearse(
    command: CommandProposal,
  ): Promise<{ outcome: Outcome; held?: { changes: FileChange[]; rehearsal: Rehearsal } } | { whyNot: string }>;
}

export interface PreparedAction {
  proposal: Exclude<Proposal, ChangesProposal>;
  /** Runs only once the proposal is allowed. */
  apply(): Promise<Outcome>;
  /** The sandbox keeps it from changing the project, so it needs no checkpoint. */
  changesNothing?: boolean;
  rehearsable?: Rehearsable;
}

export type Prepared = PreparedChanges | PreparedAction;

/** The tools that the calling agent may use. */
export interface ToolAccess {
  list(): Promise<{ tool: Tool; spec: ToolSpec; group: ToolGroupName; loaded: boolean }[]>;
  /** Advertises a group from the next request on, and returns its tools' names. */
  load(group: string): Promise<string[]>;
  /** Adds a tool for the rest of the session. */
  register(tool: Tool): Promise<void>;
}

/** What a tool needs from above. `agent/` implements it. */
export interface ToolContext {
  readonly checkout: Checkout;
  /** In effect for this session. */
  readonly settings: Settings;
  readonly session: string;
  readonly signal: AbortSignal;
  /** The whole session's log. */
  readonly events: readonly SessionEvent[];
  /** What this conversation has been shown of the project's files. */
  known(): KnownFiles;
  /** Whether the rules let a search show lines of this file. */
  searchable(path: string): boolean;
  /** Whether any rule could make `searchable` false. */
  limitsReading(): boolean;
  readDenials(): ReadDenials;
  /** For what the pipeline cannot mask, such as a picture. */
  masker(): Promise<Masker>;
  readonly tools: ToolAccess;
  /** Streams text to the call's card. */
  output(text: string): void;
  /** Has one more proposal judged in mid-call. Rejects if it is denied. */
  propose(proposal: Exclude<Proposal, ChangesProposal>): Promise<void>;
  /** Judges a connection that the call makes while it runs. */
  readonly authorizeHost: AuthorizeHost;
  /** Whether a rule denies reading this, for a search that finds it in a folder that is allowed. */
  deniesOutside(path: OutsidePath): boolean;
  ask(question: string, choices: string[]): Promise<{ answer: string } | 'skipped' | 'deferred' | 'nobody'>;
  /** One request to the session's model, in a fresh context and without tools. */
  askModel(system: string, prompt: string): Promise<string>;
  /** Adds a request that the tool made by itself to the session's usage. */
  spent(usage: Usage): void;
  /** A new call through the whole pipeline. */
  callTool(name: string, args: unknown): Promise<CallResult>;
  /** Runs a sub-agent, or the named bot, and returns its last reply. */
  runAgent(prompt: string, bot?: string): Promise<string>;
}

export interface Tool<Args = unknown> {
  readonly name: string;
  readonly description: string;
  readonly schema: z.ZodType<Args>;
  /** The JSON Schema to advertise, for a tool that was not declared with zod. */
  readonly parameters?: Record<string, unknown>;
  /** Advertised from the first request on. Other tools come with `tools_load`. */
  readonly everyday?: boolean;
  /** May run beside its neighbours in a reply, because it changes nothing itself. */
  readonly parallel?: boolean;
  /** Works out what the call would do, and does none of it. */
  prepare(args: Args, context: ToolContext): Prepared | Promise<Prepared>;
}

export function defineTool<Args>(tool: Tool<Args>): Tool<Args> {
  return tool;
}

/** Where tools come from. Its code is loaded on first need. */
export interface ToolGroup {
  readonly name: ToolGroupName;
  /** A few words for `tools_load`. */
  readonly summary: string;
  /** Has tools that are advertised from the first request on. */
  readonly everyday?: boolean;
  tools(need?: ToolQuery): Promise<Tool[]>;
}

/** What lets a group whose tools come from elsewhere answer before it has them all. */
export interface ToolQuery {
  /** Only this tool is wanted. */
  name?: string;
  /** After this many milliseconds, those that have come will do. */
  waitMs?: number;
}
