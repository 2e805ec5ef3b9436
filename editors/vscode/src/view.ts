/** The tree of notes: the active file's, then each workspace folder's. */

import { basename } from 'node:path'
import {
  type Event,
  ThemeColor,
  ThemeIcon,
  type TreeDataProvider,
  TreeItem,
  TreeItemCollapsibleState,
  type Uri,
  workspace,
} from 'vscode'
import type { FileNotes } from './fileNotes'
import { type Anchor, doubtOf, isNote, type Note } from './methods'
import type { Server } from './server'
import { messageOf } from './text'

const LIMIT = 200

/** Labels and tooltips are plain strings, in which a tree reads neither icons nor Markdown. */
export class NoteRow extends TreeItem {
  readonly anchor?: Anchor

  constructor(
    group: string,
    readonly place: Uri,
    readonly note: Note,
  ) {
    super(note.title)
    const placed = note.anchors.filter(({ path }) => path)
    this.anchor = placed.find(({ path }) => place.path.endsWith(`/${path}`)) ?? placed[0]
    const doubt = doubtOf(note)
    const subject = this.anchor?.symbol ?? this.anchor?.path
    const remarks = [doubt && `code ${doubt}`, subject].filter(Boolean).join(' · ')
    this.id = `${group} ${note.id}`
    this.description = remarks
    this.tooltip = `${note.title}\n\n${note.body.slice(0, 600)}\n\n${note.kind} by ${note.author}`
    this.accessibilityInformation = { label: `${note.title}, ${remarks}` }
    this.iconPath = doubt ? new ThemeIcon('warning', new ThemeColor('list.warningForeground')) : new ThemeIcon('note')
    this.contextValue = 'postil.note'
    this.command = { command: 'postil.ui.open', title: 'Open', arguments: [this] }
  }
}

class Group extends TreeItem {
  constructor(
    id: string,
    label: string,
    description: string,
    readonly rows: () => TreeItem[] | Promise<TreeItem[]>,
  ) {
    super(label, TreeItemCollapsibleState.Expanded)
    this.id = id
    this.description = description
  }
}

export class NotesView implements TreeDataProvider<TreeItem> {
  readonly onDidChangeTreeData: Event<void>

  constructor(
    private readonly server: Server,
    private readonly fileNotes: FileNotes,
  ) {
    this.onDidChangeTreeData = fileNotes.onDidChange
  }

  getTreeItem(item: TreeItem): TreeItem {
    return item
  }

  async getChildren(parent?: TreeItem): Promise<TreeItem[]> {
    if (!(parent instanceof Group)) return parent || this.server.state !== 'running' ? [] : this.groups()
    const rows = await parent.rows()
    return rows.length > 0 ? rows : [remark('No notes yet')]
  }

  private groups(): Group[] {
    const projects = (workspace.workspaceFolders ?? []).map(
      ({ uri, name }) => new Group(`${uri}`, 'Project', name, () => this.projectRows(uri)),
    )
    const { file, notes } = this.fileNotes
    if (!file) return projects
    const rows = notes.map((note) => new NoteRow('file', file, note))
    rows.sort((a, b) => (a.anchor?.line ?? 0) - (b.anchor?.line ?? 0))
    return [new Group('file', 'This file', basename(file.fsPath), () => rows), ...projects]
  }

  private async projectRows(folder: Uri): Promise<TreeItem[]> {
    try {
      const { hits, total } = await this.server.call('query_memory', folder, { type: 'note', limit: LIMIT })
      const rows = hits.filter(isNote).map((note) => new NoteRow(`${folder}`, folder, note))
      const more = (total ?? 0) - rows.length
      return more > 0 ? [...rows, remark(`${more} more; search to find them`)] : rows
    } catch (error) {
      return [remark(messageOf(error))]
    }
  }
}

function remark(text: string): TreeItem {
  return Object.assign(new TreeItem(''), { description: text, tooltip: text })
}
