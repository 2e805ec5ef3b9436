import { Disposable, StatusBarAlignment, window } from 'vscode'
import type { FileNotes } from './fileNotes'
import { doubtOf } from './methods'
import type { Server } from './server'

export function statusItem(server: Server, fileNotes: FileNotes): Disposable {
  const item = window.createStatusBarItem('status', StatusBarAlignment.Right)
  item.name = 'Postil'
  item.command = 'postil.notes.focus'
  const draw = () => {
    const [text, tooltip] = wording(server, fileNotes)
    item.text = text
    item.tooltip = tooltip
  }
  draw()
  item.show()
  return Disposable.from(item, fileNotes.onDidChange(draw))
}

function wording({ state }: Server, { notes }: FileNotes): [string, string] {
  if (state === 'starting') return ['$(loading~spin) Postil', 'Postil is starting']
  if (state === 'missing') return ['$(warning) Postil not found', 'Install postil, or set postil.path']
  if (state === 'stopped') return ['$(error) Postil stopped', 'The log says why']
  if (notes.length === 0) return ['$(note) Postil', 'Show the notes of this project']
  const doubtful = notes.filter(doubtOf).length
  const count = `${notes.length} ${notes.length === 1 ? 'note' : 'notes'}`
  return [`$(note) ${count}${doubtful ? `, ${doubtful} in doubt` : ''}`, "Show Postil's notes on this file"]
}
