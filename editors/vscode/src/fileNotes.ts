/** The active file's notes, asked for once and shared by the view and the status item. */

import { Disposable, EventEmitter, type Uri, window, workspace } from 'vscode'
import { isNote, type Note } from './methods'
import { activeFile } from './places'
import type { Server } from './server'
import { messageOf } from './text'

const PAUSE_MS = 100

export class FileNotes implements Disposable {
  file?: Uri
  notes: Note[] = []
  private readonly changed = new EventEmitter<void>()
  readonly onDidChange = this.changed.event
  private readonly listeners: Disposable
  private timer?: NodeJS.Timeout

  constructor(private readonly server: Server) {
    this.listeners = Disposable.from(
      this.changed,
      server.onDidChange(() => this.refresh()),
      window.onDidChangeActiveTextEditor(() => this.refresh()),
      workspace.onDidChangeWorkspaceFolders(() => this.refresh()),
      workspace.onDidSaveTextDocument(() => this.refresh()),
      // A buffer that changes and is clean has been reloaded from the disk.
      workspace.onDidChangeTextDocument(({ document }) => {
        if (document.uri.scheme === 'file' && !document.isDirty) this.refresh()
      }),
    )
  }

  refresh(): void {
    clearTimeout(this.timer)
    const timer = setTimeout(async () => {
      const file = activeFile()
      const notes = file && this.server.state === 'running' ? await this.notesOn(file) : []
      if (timer !== this.timer) return
      this.file = file
      this.notes = notes
      this.changed.fire()
    }, PAUSE_MS)
    this.timer = timer
  }

  dispose(): void {
    clearTimeout(this.timer)
    this.listeners.dispose()
  }

  private async notesOn(file: Uri): Promise<Note[]> {
    try {
      const { hits } = await this.server.call('query_memory', file, { type: 'note', files: [file.fsPath], limit: 500 })
      return hits.filter(isNote)
    } catch (error) {
      this.server.log.warn(messageOf(error))
      return []
    }
  }
}
