/** Keeps a note's words from being read as markup. */

import { window } from 'vscode'

/** Quick picks draw `$(name)` as an icon, and notifications make `[text](command:…)` a link. */
export function plain(text: string): string {
  return text.replace(/([$\]])\(/g, '$1\u200b(')
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** VS Code would show an uncaught error with its links live, and a refusal may quote a note. */
export async function reporting(action: () => unknown): Promise<void> {
  try {
    await action()
  } catch (error) {
    void window.showErrorMessage(plain(`Postil: ${messageOf(error)}`))
  }
}
