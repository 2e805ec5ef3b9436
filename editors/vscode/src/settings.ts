import { workspace } from 'vscode'

const OPTIONS = { inlayHints: 'inlay_hints', codeLenses: 'code_lenses', diagnostics: 'diagnostics', drift: 'drift' }

export function configuredProgram(): string {
  return workspace.getConfiguration('postil').get<string>('path')?.trim() || 'postil'
}

/** Only what the user has set, so that VS Code's defaults do not override Postil's own settings. */
export function overrides(): Record<string, boolean> {
  const settings = workspace.getConfiguration('postil')
  const chosen: Record<string, boolean> = {}
  for (const [setting, option] of Object.entries(OPTIONS)) {
    const values = settings.inspect(setting)
    const value = values?.workspaceValue ?? values?.globalValue
    if (typeof value === 'boolean') chosen[option] = value
  }
  return chosen
}
