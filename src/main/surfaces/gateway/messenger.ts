import { proxiedFetch } from '../../network/proxy.ts';

/** A paragraph of a message. Only `markdown` is parsed; the other kinds are sent as they are. */
export type Piece =
  { kind: 'markdown' | 'text' | 'title'; text: string } | { kind: 'code'; text: string; language?: string };

export interface ChatButton {
  label: string;
  /** Comes back with a tap. It is at most 40 ASCII characters. */
  token: string;
}

export interface Sender {
  chat: string;
  user: string;
}

export interface SentFile {
  mediaType?: string;
  bytes?: number;
  download(): Promise<Buffer>;
}

export interface ChatMessage {
  text: string;
  files: SentFile[];
  /** It is meant for the bot. Any other message counts only in a chat that has a session already. */
  addressed: boolean;
}

/** None of these waits for the work that it starts. Users who are not listed are ignored. */
export interface Inbox {
  isListed(user: string): boolean;
  message(from: Sender, message: ChatMessage): void;
  /** Returns a few words for the one who tapped. `stale` says that the tap did nothing. */
  tap(from: Sender, token: string): { text: string; stale?: boolean } | undefined;
}

/** A chat service. Its adapter deals with the service's markup, message size and flood limits. */
export interface Messenger {
  /** How people find the bot. Its chats' sessions are remembered under this name. */
  readonly name: string;
  /** Delivers what arrives until `signal` aborts. */
  listen(inbox: Inbox, signal: AbortSignal): Promise<void>;
  /** Sends as many messages as it takes, with the rows of buttons under the last. Returns that one's id. */
  send(chat: string, pieces: Piece[], buttons: ChatButton[][]): Promise<string | undefined>;
  removeButtons(chat: string, message: string): Promise<void>;
  /** Shows for about five seconds that the bot is at work. */
  showTyping(chat: string): Promise<void>;
}

/** A failure does not quote the address, which may hold the bot's token. */
export async function download(url: string, headers?: Record<string, string>): Promise<Buffer> {
  const fetching = proxiedFetch(process.env)(url, { headers, signal: AbortSignal.timeout(60_000) });
  const response = await fetching.catch(() => undefined);
  if (response?.ok) return Buffer.from(await response.arrayBuffer());
  throw new Error(`The image could not be downloaded (${response?.status ?? 'no answer'}). Send the message again.`);
}
