import { FolderX, PanelLeft, PanelRight } from 'lucide-react';
import { useEffect } from 'react';
import type { WorkspaceSummary } from '../../shared/project.ts';
import { Conversation } from '../chat/Conversation.tsx';
import { Composer } from '../composer/Composer.tsx';
import { ImportOffer } from '../extensions/Import.tsx';
import { forget, relocate } from '../projects/actions.tsx';
import { TrustPrompt } from '../projects/TrustPrompt.tsx';
import { Welcome } from '../projects/Welcome.tsx';
import { SessionMenu } from '../sessions/actions.tsx';
import { Sidebar } from '../sessions/Sidebar.tsx';
import { useLayout } from '../state/layout.ts';
import { useNavigation } from '../state/navigation.ts';
import { useProjects } from '../state/projects.ts';
import { useSession } from '../state/session.ts';
import { useSessions } from '../state/session-list.ts';
import { attempt } from '../state/toasts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { EmptyState } from '../ui/EmptyState.tsx';
import { togglePane, toggleSidebar, useColumns } from './panels.ts';
import { SidePane } from './SidePane.tsx';
import { ToastRoom } from './Toasts.tsx';

function Header({ project }: { project: WorkspaceSummary }) {
  const id = useSession((state) => state.id);
  const summary = useSessions(({ all }) => all.find((session) => session.id === id));
  const paneOpen = useLayout(({ pane }) => pane !== undefined);
  const { sidebar } = useColumns();
  const title = summary?.title || 'New session';

  useEffect(() => {
    document.title = `${title} · ${project.name} · Tenon`;
  }, [title, project.name]);

  return (
    <header className="bar">
      {!sidebar && <IconButton icon={PanelLeft} label="Show sidebar" shortcut="Mod+B" onClick={toggleSidebar} />}
      <div className="row grow crumbs">
        <span className="truncate faint" title={project.id}>
          {project.name}
        </span>
        <span className="faint" aria-hidden>
          /
        </span>
        <h1 className="truncate">{title}</h1>
      </div>
      {summary && !summary.empty && <SessionMenu session={summary} label="Session actions" />}
      {!paneOpen && <IconButton icon={PanelRight} label="Show side pane" shortcut="Mod+J" onClick={togglePane} />}
    </header>
  );
}

function MovedProject({ project }: { project: WorkspaceSummary }) {
  const actions = (
    <>
      <Button variant="primary" onClick={() => attempt(relocate(project))}>
        Locate folder
      </Button>
      <Button onClick={() => attempt(forget(project))}>Remove from list</Button>
    </>
  );
  return (
    <EmptyState icon={FolderX} title={`${project.name} is not where it was`} action={actions}>
      There is no folder at {project.id}. Choose its new location to keep its sessions.
    </EmptyState>
  );
}

export function Workbench() {
  const project = useProjects(({ current }) => current);
  const visit = useNavigation((state) => state.visit);
  const { sidebar, conversation } = useColumns();
  if (!project) return <Welcome />;
  return (
    <div className="workbench">
      {sidebar && <Sidebar />}
      <main className="centre" hidden={!conversation}>
        <Header project={project} />
        {conversation && <ToastRoom />}
        {project.missing ? (
          <MovedProject project={project} />
        ) : (
          <>
            <TrustPrompt key={project.id} workspace={project.id} />
            <ImportOffer workspace={project.id} firstRun />
            <Conversation key={visit} project={project} />
            <Composer />
          </>
        )}
      </main>
      {!project.missing && <SidePane />}
    </div>
  );
}
