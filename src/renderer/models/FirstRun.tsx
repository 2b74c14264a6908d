import { Button } from '../ui/Button.tsx';
import { useSetupPostponed } from './choice.ts';
import { Setup } from './Setup.tsx';

export default function FirstRun() {
  const [, setPostponed] = useSetupPostponed();
  return (
    <main className="models-first-run">
      <div className="stack">
        <header className="row">
          <div className="grow">
            <h1>Choose a model</h1>
            <p className="muted">Tenon works with any model, local or hosted. You can add more later.</p>
          </div>
          <Button variant="ghost" onClick={() => setPostponed(true)}>
            Set up later
          </Button>
        </header>
        <div className="panel models-frame">
          <Setup />
        </div>
      </div>
    </main>
  );
}
