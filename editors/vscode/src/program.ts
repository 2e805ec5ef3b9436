/** Finds the `postil` program, or helps the user to. */

import { accessSync, constants, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, isAbsolute, join } from 'node:path'
import { commands, window } from 'vscode'
import { plain } from './text'

/** Never relative to the working folder: opening a project must not run a program that it ships. */
export function findProgram(configured: string): string | undefined {
  const name = configured.replace(/^~(?=[/\\])/, homedir)
  // An editor started from the desktop often lacks pipx's folder on its PATH.
  const folders = [...(process.env.PATH ?? '').split(delimiter), join(homedir(), '.local', 'bin')]
  const paths = isAbsolute(name) ? [name] : folders.filter(isAbsolute).map((folder) => join(folder, name))
  return paths.flatMap((path) => (process.platform === 'win32' ? [`${path}.exe`, path] : [path])).find(isProgram)
}

export async function explainMissing(configured: string): Promise<void> {
  const advice = 'Run "pipx install ." in a clone of Postil, or set postil.path to the program.'
  const message = plain(`Postil's program "${configured}" was not found. ${advice}`)
  const choice = await window.showWarningMessage(message, 'Set the Path', 'Try Again')
  if (choice === 'Set the Path') await commands.executeCommand('workbench.action.openSettings', 'postil.path')
  if (choice === 'Try Again') await commands.executeCommand('postil.ui.restart')
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}
