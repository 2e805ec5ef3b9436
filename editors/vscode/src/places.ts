/** Which project a command is about, and where a path that it cites lies. */

import { realpathSync, statSync } from 'node:fs'
import { dirname, isAbsolute, join, relative, sep } from 'node:path'
import { Uri, window, workspace } from 'vscode'

export function activeFile(): Uri | undefined {
  const uri = window.activeTextEditor?.document.uri
  return uri?.scheme === 'file' ? uri : undefined
}

export function folderOf(place: Uri): string {
  return statSync(place.fsPath, { throwIfNoEntry: false })?.isDirectory() ? place.fsPath : dirname(place.fsPath)
}

/** The active file's project, else the only folder's, else the one that the user picks. */
export async function choosePlace(): Promise<Uri | undefined> {
  const file = activeFile()
  const folders = workspace.workspaceFolders ?? []
  if (file && (folders.length === 0 || workspace.getWorkspaceFolder(file))) return file
  if (folders.length === 0) throw new Error('Open a folder or a file first.')
  const folder = folders.length === 1 ? folders[0] : await window.showWorkspaceFolderPick()
  return folder?.uri
}

/** Postil's roots are real paths. In a folder opened through a link, the real path would open a second buffer. */
export function citedFile(root: string, path: string, place: Uri): Uri {
  const real = join(root, path)
  const folder = workspace.getWorkspaceFolder(place)?.uri.fsPath
  if (!folder) return Uri.file(real)
  const inside = relative(realpathSync(folder), real)
  return Uri.file(inside.split(sep)[0] === '..' || isAbsolute(inside) ? real : join(folder, inside))
}
