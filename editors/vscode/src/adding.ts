/** Asks for a new note's text in input boxes. */

import { window } from 'vscode'
import type { CommandArgument } from './methods'
import type { Server } from './server'
import { messageOf, plain } from './text'

export async function addNoteAtCursor(server: Server): Promise<void> {
  const editor = window.activeTextEditor
  if (editor?.document.uri.scheme !== 'file') throw new Error('Put the cursor in the code that the note is about.')
  await addNote(server, { uri: `${editor.document.uri}`, line: editor.selection.active.line })
}

export async function addNote(server: Server, draft: CommandArgument): Promise<void> {
  await server.ready()
  const title = await ask('Add a note (1/2)', 'One line that states the conclusion', draft.title)
  if (!title) return
  const body = await ask('Add a note (2/2)', 'The cause, and what to do about it. May be left empty', draft.body)
  if (body === undefined) return
  try {
    await server.execute('postil.addNote', { ...draft, title, body: body || title })
  } catch (error) {
    const retry = await window.showErrorMessage(plain(`The note was not saved. ${messageOf(error)}`), 'Edit and Retry')
    if (retry) await addNote(server, { ...draft, title, body })
  }
}

async function ask(title: string, placeHolder: string, value?: string): Promise<string | undefined> {
  return (await window.showInputBox({ title, placeHolder, value, ignoreFocusOut: true }))?.trim()
}
