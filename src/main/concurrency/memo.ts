/** Asks once and keeps the answer. A failure is not kept, since a remote host may be out of reach only for now. */
export class Memo<Value> {
  private answer?: Promise<Value>;

  constructor(private readonly ask: () => Promise<Value>) {}

  get(): Promise<Value> {
    this.answer ??= this.ask().catch((error) => {
      this.forget();
      throw error;
    });
    return this.answer;
  }

  forget(): void {
    this.answer = undefined;
  }
}
