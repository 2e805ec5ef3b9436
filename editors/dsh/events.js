// What the host tells the sidecar. Nothing here waits for an answer.
/** @import { Sessions } from './sessions.js' */
/** @import { Sidecar } from './sidecar.js' */
/** @import { Execution, Host, Session } from './types.js' */
/** @import { Method, Params } from './wire.js' */
import { resolve } from 'node:path'
import { describeAccess, describeCall, describeOutcome } from './calls.js'

const MAX_CALLS = 200

/**
 * @param {Host} ctx
 * @param {Sidecar} sidecar
 * @param {Sessions} sessions
 */
export function forwardEvents(ctx, sidecar, sessions) {
  /** @type {<M extends Method>(session: Session, method: M, params: Params<M>) => void} */
  const notify = (session, method, params) => sidecar.notify(method, { ...params, _meta: sessions.of(session).meta })
  /** A denied call has a result too, but never gets here. @type {WeakSet<Execution>} */
  const dispatched = new WeakSet()

  ctx.on('agent/session-start', ({ agent }) => void sessions.start(agent.session))
  ctx.on('session/disposed', (session) => sessions.close(session.id))

  ctx.on('session/event', (session, { type, data }) => {
    if (type === 'compaction/summary') notify(session, 'session/compacted', {})
    if (type === 'todo/write' && data.todos && !sessions.of(session).isPushingTodos) {
      notify(session, 'session/todos', { todos: data.todos })
    }
  })

  ctx.on('fs/observed', (target, { kind }, execution) => {
    if (!execution?.agent) return
    // An edit of a file that is not there has written nothing.
    const access = kind === 'present' ? describeAccess(execution) : {}
    notify(execution.agent.session, 'fs/observed', { path: target.displayPath, kind, ...access })
  })

  ctx.on('tools/execute', (execution, next) => {
    dispatched.add(execution)
    return next()
  })

  ctx.on('tools/result', (execution, result) => {
    if (!execution.agent || !dispatched.has(execution)) return
    const { session } = execution.agent
    const { calls, meta } = sessions.of(session)
    const call = { ...describeCall(execution), ...describeOutcome(execution, result) }
    if (calls.push(call) > MAX_CALLS) calls.shift()
    // The host refuses to read a PDF or a Word file and so observes nothing, but the sidecar can index it.
    if (result.error?.info?.code === 'FS_NOT_TEXT' && call.path && /\.(pdf|do[ct][xm])$/i.test(call.path)) {
      notify(session, 'fs/observed', { path: resolve(meta.root ?? '', call.path), access: 'read' })
    }
  })
}
