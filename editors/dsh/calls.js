// The harness's tool calls, in the sidecar's terms.
/** @import { Call, Execution } from './types.js' */
/** @import { Params } from './wire.js' */

const WITH_COMMAND = ['bash', 'pwsh', 'edit_memory_page']
export const DEFAULT_READ_LINES = 2000

/**
 * The arguments are the model's, and nothing has validated them yet.
 * @param {Execution} execution
 * @returns {Call}
 */
export function describeCall({ name, arguments: given }) {
  const path = textOf(given?.file_path) ?? textOf(given?.path)
  if (name === 'str_replace_editor') return { tool: given?.command === 'view' ? 'read' : 'edit', path }
  return { tool: name, path, command: WITH_COMMAND.includes(name) ? textOf(given?.command) : undefined }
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
