// The harness's tool calls, in the sidecar's terms.
/** @import { Call, Execution, Outcome, ToolResult } from './types.js' */
/** @import { Params } from './wire.js' */

const SHELLS = ['bash', 'pwsh']
/** What a shell reports of a program that was interrupted, killed or terminated. */
const STOPPED_STATUSES = [130, 137, 143]
const END_CHARS = 8000
export const DEFAULT_READ_LINES = 2000

/**
 * The arguments are the model's, and nothing has validated them yet.
 * @param {Execution} execution
 * @returns {Call}
 */
export function describeCall({ name, arguments: given }) {
  const path = textOf(given?.file_path) ?? textOf(given?.path)
  if (name === 'str_replace_editor') return { tool: given?.command === 'view' ? 'read' : 'edit', path }
  if (SHELLS.includes(name)) return { tool: name, command: runIn(textOf(given?.workdir), textOf(given?.command)) }
  return { tool: name, path, command: name === 'edit_memory_page' ? textOf(given?.command) : undefined }
}

/**
 * How a shell command ended. One that did not run to its end has no outcome.
 * @param {Execution} execution
 * @param {ToolResult} result
 * @returns {Outcome}
 */
export function describeOutcome({ name }, { value }) {
  if (!SHELLS.includes(name) || value === undefined) return {}
  if (typeof value === 'string') return readPersistentShell(value)
  if (value.timedOut || value.aborted || value.sandbox?.denied || value.sandbox?.runnerFailed) return {}
  return outcomeOf(value.exitCode, [value.stdout?.text, value.stderr?.text].filter(Boolean).join('\n'))
}

/**
 * The shell of the `minimal` preset gives only text, which ends in the status unless that is 0.
 * @param {string} text
 */
function readPersistentShell(text) {
  if (text.startsWith('Your command timed out') || /^\[shell (?:exited|killed)/m.test(text)) return {}
  const status = /\[exit code: (\d+)\]$/.exec(text)
  return outcomeOf(Number(status?.[1] ?? 0), text.slice(0, status?.index))
}

/**
 * Of a long output only the start and the end are sent, cut between lines.
 * @param {number | null | undefined} status
 * @param {string} output
 * @returns {Outcome}
 */
export function outcomeOf(status, output) {
  if (typeof status !== 'number' || STOPPED_STATUSES.includes(status)) return {}
  const failed = status !== 0
  if (output.length <= 2 * END_CHARS) return { failed, output }
  const start = output.slice(0, output.lastIndexOf('\n', END_CHARS - 1) + 1)
  const end = output.slice(-END_CHARS).trimEnd()
  return { failed, output: start + end.slice(end.indexOf('\n') + 1) }
}

/**
 * The calls of a step are reported together, so each command has to name its own folder.
 * @param {string | undefined} folder
 * @param {string | undefined} command
 */
export function runIn(folder, command) {
  return folder && command ? `cd '${folder.replaceAll("'", "'\\''")}' && ${command}` : command
}

/**
 * How a call that observed a file used it.
 * @param {Execution} execution
 * @returns {Pick<Params<'fs/observed'>, 'access' | 'line' | 'end_line'>}
 */
export function describeAccess(execution) {
  if (['edit', 'write'].includes(describeCall(execution).tool)) return { access: 'write' }
  const given = execution.arguments
  if (execution.name === 'read') {
    const first = lineOf(given?.offset) ?? 1
    return { access: 'read', line: first, end_line: first + (lineOf(given?.limit) ?? DEFAULT_READ_LINES) - 1 }
  }
  return { access: 'read', line: lineOf(given?.view_range?.[0]), end_line: lineOf(given?.view_range?.[1]) }
}

/** @param {unknown} value */
export function textOf(value) {
  return typeof value === 'string' ? value : undefined
}

/** @param {unknown} value */
export function lineOf(value) {
  return typeof value === 'number' && Number.isSafeInteger(value) && value >= 1 ? value : undefined
}
