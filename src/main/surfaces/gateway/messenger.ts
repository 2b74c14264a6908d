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

/** Neither of these waits for the work that it starts. */
export interface Inbox {
  /** `text` is absent for a photo, a file and the like. */
  message(from: Sender, text: string | undefined): void;
  /** Returns a few words for the one who tapped, if there is anything to say. */
  tap(from: Sender, token: string): string | undefined;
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
