// OpenCode's tool calls, in the sidecar's terms. The arguments are the model's, and nothing has validated them yet.
/** @import { Call, Todo } from '../dsh/types.js' */
/** @import { Params } from '../dsh/wire.js' */
/** @import { Arguments, ToolResult } from './types.js' */
import { resolve } from 'node:path'
import { DEFAULT_READ_LINES, lineOf, outcomeOf, runIn, textOf } from '../dsh/calls.js'

export const TOOL_PREFIX = 'postil_'
const PATCH_HEADER = /^\*\*\* (Add|Update|Delete) File:(.*)(?:\r?\n\*\*\* Move to:(.*))?/gm
const WRAPPING = /^\(no output\)$|^\.\.\.output truncated\.\.\.\s+Full output saved to: .*\s+/
const MAX_TODOS = 500
const MAX_TODO_CHARS = 10_000

/**
 * A patch makes one call for each of its files. Paths are absolute.
 * @param {string} tool
 * @param {Arguments} given
 * @param {string} folder Where OpenCode was started.
 * @returns {Call[]}
 */
export function describeCalls(tool, given, folder) {
  /** @type {(tool: string, path: string | undefined) => Call} */
  const onFile = (tool, path) => ({ tool, path: path && resolve(folder, path) })
  switch (tool) {
    case 'read':
    case 'edit':
    case 'write':
      return [onFile(tool, textOf(given?.filePath))]
    case 'apply_patch':
      return [...(textOf(given?.patchText) ?? '').matchAll(PATCH_HEADER)].flatMap(([, verb, path, movedTo]) => [
        onFile(verb === 'Delete' || movedTo ? 'delete' : 'edit', path.trim()),
        ...(movedTo ? [onFile('edit', movedTo.trim())] : []),
      ])
    case 'bash':
      return [{ tool, command: runIn(textOf(given?.workdir), textOf(given?.command)) }]
    case `${TOOL_PREFIX}edit_memory_page`:
      return [{ tool: 'edit_memory_page', command: textOf(given?.command) }]
    default:
      return [{ tool: tool.startsWith(TOOL_PREFIX) ? tool.slice(TOOL_PREFIX.length) : tool }]
  }
}

/**
 * How a shell command ended. One that timed out or was aborted has no exit status.
 * @param {Call} call
 * @param {ToolResult} result
 */
export function describeOutcome({ tool }, result) {
  return tool === 'bash' ? outcomeOf(result?.metadata?.exit, (result?.output ?? '').replace(WRAPPING, '')) : {}
}

/**
 * How a finished call used its file.
 * @param {Call} call
 * @param {Arguments} given
 * @returns {Omit<Params<'fs/observed'>, 'path'>}
 */
export function describeAccess({ tool }, given) {
  if (tool !== 'read') return { access: 'write', kind: tool === 'delete' ? 'absent' : 'present' }
  const line = lineOf(given?.offset) ?? 1
  return { access: 'read', line, end_line: line + (lineOf(given?.limit) ?? DEFAULT_READ_LINES) - 1 }
}

/**
 * @param {{content: string, status: string}[]} todos
 * @returns {Todo[]}
 */
export function describeTodos(todos) {
  return todos
    .filter(({ content, status }) => content && status !== 'cancelled')
    .slice(0, MAX_TODOS)
    .map(({ content, status }) => ({
      content: content.slice(0, MAX_TODO_CHARS),
      status: status === 'in_progress' || status === 'completed' ? status : 'pending',
    }))
}
