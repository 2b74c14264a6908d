import { Folder, FolderOpen, FolderX, Server, Settings } from 'lucide-react';
import { isSshAddress, type WorkspaceSummary } from '../../shared/project.ts';
import { openSettings } from '../state/layout.ts';
import { openProject } from '../state/navigation.ts';
import { useProjects } from '../state/projects.ts';
import { attempt } from '../state/toasts.ts';
import { Button } from '../ui/Button.tsx';
import { Logo } from '../ui/Logo.tsx';
import { openFolder, openOverSsh } from './actions.tsx';
import './projects.css';

export function ProjectIcon({ project }: { project: WorkspaceSummary }) {
  if (project.missing) return <FolderX role="img" aria-label="Folder not found" />;
  return isSshAddress(project.id) ? <Server /> : <Folder />;
}

export function Welcome() {
  const recent = useProjects((state) => state.recent);
  return (
    <main className="screen">
      <div className="welcome">
        <Logo size={56} />
        <h1>Open a project</h1>
        <p className="muted">
          Tenon works inside one folder. You see each change before it is written, and can take any of it back.
        </p>
        <div className="row">
          <Button variant="primary" icon={FolderOpen} onClick={() => attempt(openFolder)}>
            Open folder
          </Button>
          <Button icon={Server} onClick={openOverSsh}>
            Open over SSH
          </Button>
          <Button variant="ghost" icon={Settings} onClick={() => openSettings()}>
            Settings
          </Button>
        </div>
        {recent.length > 0 && (
          <section className="recent">
            <h2 className="list-note">Recent</h2>
            {recent.slice(0, 8).map((project) => (
              <button
                key={project.id}
                type="button"
                className="list-row"
                onClick={() => attempt(openProject(project.id))}
              >
                <ProjectIcon project={project} />
                {project.name}
                <span className="grow truncate faint small">{project.id}</span>
              </button>
            ))}
          </section>
        )}
      </div>
    </main>
  );
}
