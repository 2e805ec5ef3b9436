// What OpenCode tells the sidecar.
/** @import { Notices } from './notices.js' */
/** @import { Sessions } from './sessions.js' */
/** @import { Hooks, Host } from './types.js' */
import { fileURLToPath } from 'node:url'
import { describeAccess, describeCalls, describeOutcome, describeTodos } from './calls.js'

/**
 * @param {Host} host
 * @param {Sessions} sessions
 * @param {Notices} notices
 * @returns {Hooks}
 */
export function forwardEvents(host, sessions, notices) {
  return {
    async 'chat.message'({ sessionID }, { parts }) {
      notices.showEarly()
      const live = await sessions.of(sessionID)
      const typed = parts.filter((part) => part.type === 'text' && !part.synthetic).map((part) => part.text)
      // The user may send a second message before the next step.
      live.humanMessage = [live.humanMessage, ...typed].filter(Boolean).join('\n') || undefined
      for (const { url } of parts) {
        if (url?.startsWith('file:')) live.notify('fs/observed', { path: fileURLToPath(url) })
      }
    },

    // A command that fails gets here too.
    async 'tool.execute.after'({ tool, sessionID, args }, result) {
      const live = await sessions.of(sessionID)
      for (const call of describeCalls(tool, args, host.directory)) {
        live.calls.push({ ...call, ...describeOutcome(call, result) })
        if (call.path) live.notify('fs/observed', { path: call.path, ...describeAccess(call, args) })
      }
    },

    async event({ event: { type, properties } }) {
      // The user may compact a session, or take back its messages, before this process has run a step in it.
      if (type === 'session.compacted' || type === 'message.removed') {
        ;(await sessions.of(properties.sessionID)).notify('session/compacted', {})
      }
      const live = await sessions.find(properties?.sessionID)
      if (!live) return
      if (type === 'todo.updated') live.notify('session/todos', { todos: describeTodos(properties.todos ?? []) })
      if (type === 'session.idle') live.endTurn()
      if (type === 'session.deleted' || (type === 'session.idle' && live.meta.subagent)) {
        await sessions.close(properties.sessionID)
      }
    },
  }
}
