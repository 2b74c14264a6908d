import { draftKeys } from '../../shared/drafts.ts';
import { UsageError } from '../../shared/errors.ts';
import type { QueuedMessage } from '../../shared/session.ts';
import type { Store } from '../store/store.ts';

/** The messages that the model has not been given yet. They are stored, so every Tenon sees the same ones. */
export class MessageQueue {
  /** A ready message may start a turn by itself. After a Stop, a failure or a restart, only the user starts one. */
  flowing = false;

  constructor(
    private readonly session: string,
    private readonly store: Store,
    private readonly changed: () => void,
  ) {}

  get messages(): QueuedMessage[] {
    return this.store.waiting.get(this.session, 'queue');
  }

  /** Those that may go now, in order. One that is being edited holds up those behind it. */
  get ready(): QueuedMessage[] {
    const due = this.messages.filter(({ held }) => !held);
    const edited = due.findIndex(
      ({ id }) => this.store.drafts.get(this.session, draftKeys.queuedText(id)) !== undefined,
    );
    return edited < 0 ? due : due.slice(0, edited);
  }

  get(id: string): QueuedMessage {
    const message = this.messages.find((each) => each.id === id);
    if (!message) throw new UsageError('That message has been sent or removed already.');
    return message;
  }

  /** Puts a message at the end. With `alone` the others are held back, so that none jumps ahead of it. */
  add(message: QueuedMessage, alone: boolean): void {
    const others = this.messages.filter(({ id }) => id !== message.id);
    this.save([...others.map((other) => (alone ? { ...other, held: true } : other)), { ...message, held: undefined }]);
  }

  /** Keeps a message back until the user sends it again. */
  hold(id: string): void {
    this.save(this.messages.map((message) => (message.id === id ? { ...message, held: true } : message)));
  }

  /** Ends the editing of a message. `null` removes it, as does a text that leaves it empty. */
  edit(id: string, text: string | null): void {
    const message = this.get(id);
    const stays =
      text !== null && (text.trim() || message.context || message.attachments?.length || message.images?.length);
    this.store.drafts.set(this.session, draftKeys.queuedText(id), null);
    this.save(this.messages.flatMap((each) => (each.id !== id ? each : stays ? { ...each, text } : [])));
  }

  private save(messages: QueuedMessage[]) {
    this.store.waiting.set(this.session, 'queue', messages);
    this.changed();
  }
}
