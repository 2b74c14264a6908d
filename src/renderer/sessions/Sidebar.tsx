import { FolderOpen, FolderPlus, PanelLeft, Search, Server, Settings, SquarePen } from 'lucide-react';
import { toggleSidebar } from '../frame/panels.ts';
import { openPalette } from '../palette/Palette.tsx';
import { openFolder, openOverSsh } from '../projects/actions.tsx';
import { openSettings } from '../state/layout.ts';
import { newSession } from '../state/navigation.ts';
import { useProjects } from '../state/projects.ts';
import { attempt } from '../state/toasts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Logo } from '../ui/Logo.tsx';
import { Menu, MenuItem } from '../ui/Menu.tsx';
import { Keys } from '../ui/Overlays.tsx';
import { ProjectGroup } from './ProjectGroup.tsx';
import './sidebar.css';

export function Sidebar() {
  const recent = useProjects((state) => state.recent);
  // By name, so that a project does not move when it is opened.
  const projects = recent.toSorted(
    (one, other) => one.name.localeCompare(other.name) || one.id.localeCompare(other.id),
  );
  const add = (
    <Button className="icon-button" variant="ghost" size="small" icon={FolderPlus} aria-label="Add a project" />
  );
  return (
    <nav className="sidebar" aria-label="Projects and sessions">
      <div className="row sidebar-brand">
        <Logo size={20} />
        <span className="grow">Tenon</span>
        <IconButton icon={PanelLeft} label="Hide sidebar" shortcut="Mod+B" onClick={toggleSidebar} />
      </div>
      <div className="sidebar-section">
        <button type="button" className="list-row" aria-label="New session" onClick={() => attempt(newSession())}>
          <SquarePen />
          <span className="grow">New session</span>
          <Keys shortcut="Mod+N" />
        </button>
        <button type="button" className="list-row" aria-label="Search" onClick={openPalette}>
          <Search />
          <span className="grow">Search</span>
          <Keys shortcut="Mod+K" />
        </button>
      </div>
      <div className="row sidebar-heading">
        <span className="grow list-note">Projects</span>
        <Menu trigger={add}>
          <MenuItem icon={FolderOpen} shortcut="Mod+O" onSelect={() => attempt(openFolder)}>
            Open a folder…
          </MenuItem>
          <MenuItem icon={Server} onSelect={openOverSsh}>
            Open over SSH…
          </MenuItem>
        </Menu>
      </div>
      <div className="sidebar-section sidebar-projects">
        {projects.map((project) => (
          <ProjectGroup key={project.id} project={project} />
        ))}
      </div>
      <div className="sidebar-section sidebar-foot">
        <button type="button" className="list-row" onClick={() => openSettings()}>
          <Settings />
          Settings
        </button>
      </div>
    </nav>
  );
}
