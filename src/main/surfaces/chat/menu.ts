import { commandIn } from '../../../shared/typing.ts';
import type { Block } from './draw/text.ts';
import { edited, fieldOf, type TextField } from './editor.ts';
import type { Key } from './keys.ts';

export interface MenuChoice<Value> {
  label: string;
  value: Value;
  /** What can be typed for it besides its number. */
  words?: string[];
}

export const yes = { label: 'Yes', words: ['y', 'yes'] };
export const no = { label: 'No', words: ['n', 'no'] };

export interface MenuSpec<Value> {
  title: Block;
  choices: MenuChoice<Value>[];
  /** Lets the user answer in their own words. */
  free?: {
    placeholder: string;
    value(text: string): Value;
    secret?: boolean;
    /** Whether a text looks like a try at one of the choices, so that the user is asked again. */
    unclear?(text: string): boolean;
  };
  /** Typing hides the choices that do not have those words. */
  searchable?: boolean;
  /** Slash commands work while it waits. */
  takesCommands?: boolean;
  /** What Ctrl+C and Esc do, in a word. Without `run` they close the menu. */
  interrupt?: { word: string; run?(): void };
}

/** A numbered menu with a line to type on. Nothing is chosen at first, so Enter alone never answers. */
export class TerminalMenu<Value = unknown> {
  field = fieldOf('');
  /** What was typed is none of the choices. */
  invalid = false;
  private highlighted?: number;

  /** `settle` gets nothing if the menu is left without an answer. */
  constructor(
    readonly spec: MenuSpec<Value>,
    readonly settle: (value?: Value) => void,
  ) {}

  /** The field as it may be shown. */
  get visible(): TextField {
    const { field, spec } = this;
    return spec.free?.secret ? { ...field, text: '•'.repeat(field.text.length) } : field;
  }

  /** The choice that the typed text names. One that is itself a number comes before the choice of that number. */
  private get named(): number | undefined {
    const typed = this.field.text.trim().toLowerCase();
    const { choices } = this.spec;
    const found = [
      choices.findIndex(({ label, words }) => label.toLowerCase() === typed || words?.includes(typed)),
      choices.findIndex((_, index) => String(index + 1) === typed),
    ];
    return found.find((index) => index >= 0);
  }

  /** The indexes of the choices to show. */
  get offered(): number[] {
    const { named, spec, field } = this;
    const words = spec.searchable ? field.text.toLowerCase().split(/\s+/) : [];
    return spec.choices.flatMap(({ label }, index) =>
      index === named || words.every((word) => label.toLowerCase().includes(word)) ? index : [],
    );
  }

  /** The choice that Enter would take. */
  get chosen(): number | undefined {
    if (this.highlighted !== undefined || !this.field.text.trim()) return this.highlighted;
    // A number that is no choice must not pick whatever has that digit in it.
    const searches = this.spec.searchable && !/^\d+$/.test(this.field.text.trim());
    return this.named ?? (searches ? this.offered[0] : undefined);
  }

  /** `runCommand` gets a line that is a slash command, if the menu takes those. */
  press(key: Key, runCommand?: (line: string) => void): void {
    const { searchable, interrupt } = this.spec;
    this.invalid = false;
    if (key.name === 'ctrl+c' || key.name === 'escape') (interrupt?.run ?? this.settle)();
    else if (key.name === 'ctrl+d' && !this.field.text) this.settle();
    else if (key.name === 'return' || key.name === 'newline') this.submit(runCommand);
    else if (['up', 'down', 'ctrl+r'].includes(key.name)) {
      const { offered, chosen = -1 } = this;
      const at = offered.indexOf(chosen);
      this.highlighted = key.name === 'up' ? offered.at(Math.max(at, 0) - 1) : offered[(at + 1) % offered.length];
      if (!searchable && offered.length > 0) this.field = fieldOf('');
    } else {
      this.field = edited(this.field, key);
      this.highlighted = undefined;
    }
  }

  private submit(runCommand?: (line: string) => void) {
    const { choices, free, takesCommands } = this.spec;
    const choice = choices[this.chosen ?? -1];
    const text = free?.secret ? this.field.text : this.field.text.trim();
    if (choice) this.settle(choice.value);
    else if (takesCommands && runCommand && commandIn(text)) {
      this.field = fieldOf('');
      runCommand(text);
    } else if (free && text && !free.unclear?.(text)) this.settle(free.value(text));
    else {
      this.invalid = true;
      this.field = fieldOf('');
    }
  }
}
