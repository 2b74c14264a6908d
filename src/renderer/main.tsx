import './ui/styles.css';
import { CircleAlert } from 'lucide-react';
import { createRoot } from 'react-dom/client';
import { messageOf } from '../shared/errors.ts';
import { type Feature, installFeatures } from './app/features.ts';
import { listenForShortcuts } from './app/shortcuts.ts';
import { start } from './app/start.ts';
import { App, WarmUp } from './frame/App.tsx';
import { EmptyState } from './ui/EmptyState.tsx';

installFeatures(Object.values(import.meta.glob<Feature>('./*/feature.{ts,tsx}', { eager: true, import: 'default' })));

const root = createRoot(document.getElementById('root') ?? document.body);
root.render(<WarmUp />);

start().then(
  () => {
    listenForShortcuts();
    root.render(<App />);
  },
  (error) =>
    root.render(
      <main className="screen">
        <EmptyState icon={CircleAlert} title="Tenon could not start">
          {messageOf(error)}. Start it again; in a browser, open the whole address that it prints.
        </EmptyState>
      </main>,
    ),
);
