import { commands, type ExtensionContext, Uri, workspace } from 'vscode'
import { addNote, addNoteAtCursor } from './adding'
import { FileNotes } from './fileNotes'
import { openNote, readNote, serveTexts } from './opening'
import { search } from './search'
import { Server } from './server'
import { statusItem } from './status'
import { reporting } from './text'
import { type NoteRow, NotesView } from './view'

let running: Server | undefined

export async function activate(context: ExtensionContext): Promise<void> {
  const server: Server = new Server({
    'postil.addNote': (argument) => addNote(server, argument),
    'postil.showNote': ({ uri, id }) => readNote(Uri.parse(uri), id ?? ''),
  })
  running = server
  const fileNotes = new FileNotes(server)
  const onNote = (command: string) => (row: NoteRow) =>
    server.execute(command, { uri: `${row.place}`, id: row.note.id })
  // The language client registers the server's commands under their own ids, so these need others.
  const handlers: Record<string, (row: NoteRow) => unknown> = {
    search: () => search(server),
    add: () => addNoteAtCursor(server),
    refresh: () => fileNotes.refresh(),
    restart: () => server.restart(),
    log: () => server.log.show(),
    open: (row) => openNote(server, row.place, row.note, row.anchor),
    read: (row) => readNote(row.place, row.note.id),
    confirm: onNote('postil.confirmNote'),
    edit: onNote('postil.editNote'),
    archive: onNote('postil.archiveNote'),
  }
  context.subscriptions.push(
    fileNotes,
    statusItem(server, fileNotes),
    serveTexts(server),
    new NotesView(server, fileNotes),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('postil') && server.restart()),
    ...Object.entries(handlers).map(([name, handler]) =>
      commands.registerCommand(`postil.ui.${name}`, (row) => reporting(() => handler(row))),
    ),
  )
  await server.restart()
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop()
}
