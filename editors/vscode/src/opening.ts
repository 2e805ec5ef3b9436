/** Opens what a hit or a note points at. */

import { commands, type Disposable, EventEmitter, Range, Uri, window, workspace } from 'vscode'
import type { Anchor, Hit, Note } from './methods'
import { citedFile } from './places'
import type { Server } from './server'

const SCHEME = 'postil-note'
const stale = new EventEmitter<Uri>()

/** A task, a session or a commit has nothing to open. */
export async function openHit(server: Server, place: Uri, hit: Hit): Promise<void> {
  if (hit.type === 'task' || hit.type === 'session' || hit.type === 'commit') return
  if (hit.type === 'note') return readNote(place, hit.id)
  if (hit.type === 'page') return openAt(Uri.file(hit.file), hit.line)
  return openCited(server, place, hit.path, hit.line)
}

/** Its code if it has any, and otherwise its text. */
export function openNote(server: Server, place: Uri, note: Note, anchor?: Anchor): Promise<void> {
  if (!anchor?.path || anchor.state === 'missing') return readNote(place, note.id)
  return openCited(server, place, anchor.path, anchor.line ?? 1)
}

/** A read-only plain-text document, where nothing in the note can become markup. */
export async function readNote(place: Uri, id: string): Promise<void> {
  const uri = Uri.from({ scheme: SCHEME, path: `/${id}.txt`, query: place.fsPath })
  // VS Code keeps the text of a closed tab. It is fetched again only here, since Postil records each reading.
  if (workspace.textDocuments.some((document) => `${document.uri}` === `${uri}`)) stale.fire(uri)
  await window.showTextDocument(uri)
}

export function serveTexts(server: Server): Disposable {
  return workspace.registerTextDocumentContentProvider(SCHEME, {
    onDidChange: stale.event,
    provideTextDocumentContent: async ({ path, query }) =>
      (await server.call('read_memory', Uri.file(query), { ref: path.slice(1, -'.txt'.length) })).text,
  })
}

async function openCited(server: Server, place: Uri, path: string, line: number): Promise<void> {
  const { root } = await server.call('memory_status', place, { limit: 0 })
  await openAt(citedFile(root, path, place), line)
}

/** `vscode.open` also copes with files that are not text, such as a cited PDF. */
async function openAt(file: Uri, line: number): Promise<void> {
  const row = Math.max(line - 1, 0)
  await commands.executeCommand('vscode.open', file, { selection: new Range(row, 0, row, 0) })
}
