import type { TestCase } from '../../code/checks/output/tally.ts';
import type { CheckRun } from '../../code/checks/runs.ts';

export interface RanTest extends TestCase {
  /** The same in every run of this test. Tests that share a name share it. */
  id: string;
  run: CheckRun;
}

/** Some tests put a temporary path, an address or the time in their name. */
const volatile =
  /\/(tmp|var\/folders)\/[^\s\]]+|\b0x[\da-f]{6,}|\b\d{10,}\b|\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/gi;

/** The tests of some runs, by their id. */
export class TestIndex {
  readonly all: RanTest[];
  private readonly byId = new Map<string, RanTest[]>();
  private parents?: Set<string>;

  constructor(runs: CheckRun[] = []) {
    this.all = runs.flatMap((run) =>
      (run.tests ?? []).map((test) => ({
        ...test,
        run,
        id: `${run.folder}\n${test.scope}\n${test.name.replace(volatile, '…')}`,
      })),
    );
    for (const test of this.all) {
      const same = this.byId.get(test.id);
      if (same) same.push(test);
      else this.byId.set(test.id, [test]);
    }
  }

  get(id: string): RanTest[] {
    return this.byId.get(id) ?? [];
  }

  /** A test that has subtests is known through them. */
  hasSubtests(id: string): boolean {
    this.parents ??= new Set(
      [...this.byId.keys()].flatMap((each) => [...each.matchAll(/ > |\//g)].map(({ index }) => each.slice(0, index))),
    );
    return this.parents.has(id);
  }

  /** For each of these tests, the same one in `other`. Of several with one name, no two get the same partner. */
  pairWith(other: TestIndex): Map<RanTest, RanTest> {
    const pairs = new Map<RanTest, RanTest>();
    for (const [id, own] of this.byId) {
      const theirs = other.get(id);
      const free = new Set(theirs);
      const mayBe = (one: RanTest, two: RanTest) => !one.file || !two.file || one.file === two.file;
      const firstFree = (fits: (other: RanTest) => boolean) => {
        for (const other of free) if (fits(other)) return other;
      };
      const rules: ((test: RanTest, index: number) => RanTest | undefined)[] = [
        (_, index) => (own.length === theirs.length ? theirs[index] : undefined),
        (test) => firstFree((other) => test.outcome === other.outcome && mayBe(test, other)),
        (test) => firstFree((other) => mayBe(test, other)),
      ];
      for (const choose of rules) {
        for (const [index, test] of own.entries()) {
          const partner = pairs.has(test) ? undefined : choose(test, index);
          if (partner && mayBe(test, partner) && free.delete(partner)) pairs.set(test, partner);
        }
      }
    }
    return pairs;
  }
}
