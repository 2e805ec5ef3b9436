/** The tree of notes: the active file's, then each workspace folder's. */

import { basename } from 'node:path'
import {
  Disposable,
  EventEmitter,
  ThemeColor,
  ThemeIcon,
  type TreeDataProvider,
  TreeItem,
  TreeItemCollapsibleState,
  type TreeView,
  type Uri,
  window,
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
    override readonly id: string,
    label: string,
    description: string,
    public rows: TreeItem[],
  ) {
    super(label, TreeItemCollapsibleState.Expanded)
    this.description = description
    if (rows.length === 0) this.rows = [remark('No notes yet')]
  }

  /** All that is drawn, and where a click leads. */
  get content(): string {
    const drawn = ({ id, label, description, tooltip }: TreeItem) => [id, label, description, tooltip]
    const target = (row: TreeItem) => row instanceof NoteRow && [`${row.place}`, row.anchor]
    return JSON.stringify([drawn(this), this.rows.map(drawn), this.rows.map(target)])
  }
}

/** VS Code loses a click on a row that it is redrawing, so rows are fetched first and redrawn only if they differ. */
export class NotesView implements TreeDataProvider<TreeItem>, Disposable {
  private readonly changed = new EventEmitter<TreeItem[] | undefined>()
  readonly onDidChangeTreeData = this.changed.event
  private readonly tree: TreeView<TreeItem> = window.createTreeView('postil.notes', { treeDataProvider: this })
  private readonly listeners: Disposable
  private groups: Group[] = []
  private refreshes = 0

  constructor(
    private readonly server: Server,
    private readonly fileNotes: FileNotes,
  ) {
    this.listeners = Disposable.from(
      this.changed,
      this.tree,
      this.tree.onDidChangeVisibility(() => this.refresh()),
      fileNotes.onDidChange(() => this.refresh()),
    )
  }

  getTreeItem(item: TreeItem): TreeItem {
    return item
  }

  getChildren(parent?: TreeItem): TreeItem[] {
    if (!parent) return this.groups
    return parent instanceof Group ? parent.rows : []
  }

  dispose(): void {
    this.listeners.dispose()
  }

  private async refresh(): Promise<void> {
    if (!this.tree.visible) return
    const turn = ++this.refreshes
    const groups = this.server.state === 'running' ? await this.fetchGroups() : []
    if (turn === this.refreshes) this.draw(groups)
  }

  private draw(groups: Group[]): void {
    if (groups.length !== this.groups.length || groups.some(({ id }, at) => id !== this.groups[at]?.id)) {
      this.groups = groups
      this.changed.fire(undefined)
      return
    }
    const outdated = this.groups.filter(({ content }, at) => content !== groups[at]?.content)
    // VS Code knows a group by its object.
    for (const group of outdated) Object.assign(group, groups[this.groups.indexOf(group)])
    if (outdated.length > 0) this.changed.fire(outdated)
  }

  private async fetchGroups(): Promise<Group[]> {
    const projects = await Promise.all(
      (workspace.workspaceFolders ?? []).map(
        async ({ uri, name }) => new Group(`${uri}`, 'Project', name, await this.projectRows(uri)),
      ),
    )
    const { file, notes } = this.fileNotes
    if (!file) return projects
    const rows = notes.map((note) => new NoteRow('file', file, note))
    rows.sort((a, b) => (a.anchor?.line ?? 0) - (b.anchor?.line ?? 0))
    return [new Group('file', 'This file', basename(file.fsPath), rows), ...projects]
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
