// The host's live sessions, and what each has yet to tell the sidecar.
/** @import { Sidecar } from './sidecar.js' */
/** @import { Call, Session, Todo } from './types.js' */

export class Sessions {
  #sidecar
  /** @type {Map<string, LiveSession>} */
  #live = new Map()
  /** How often the task panel has been asked for, in any session. */
  summons = 0

  /** @param {Sidecar} sidecar */
  constructor(sidecar) {
    this.#sidecar = sidecar
  }

  /**
   * The session starts or resumes.
   * @param {Session} session
   */
  start(session) {
    const live = new LiveSession(session)
    this.#live.set(session.id, live)
    this.#sidecar.notify('session/start', { _meta: live.meta })
    return live
  }

  /**
   * A plugin that was reloaded meets sessions that started before it.
   * @param {Session} session
   */
  of(session) {
    return this.#live.get(session.id) ?? this.start(session)
  }

  /** @param {string} id */
  find(id) {
    return this.#live.get(id)
  }

  /** @param {string} id */
  close(id) {
    const live = this.#live.get(id)
    if (live) this.#sidecar.notify('session/closed', { _meta: live.meta })
    this.#live.delete(id)
  }

  /** The host disposes of no top-level session when it exits. */
  closeAll() {
    for (const id of this.#live.keys()) this.close(id)
  }
}

export class LiveSession {
  #session
  /** @type {string | undefined} */
  humanMessage
  /** Our system text for this step. @type {string | undefined} */
  system
  /** @type {string | undefined} */
  previousSystem
  /** Finished since the last step. @type {Call[]} */
  calls = []
  isPushingTodos = false
  /** The count of summons when this session last asked for the task panel. */
  lastSummons = 0

  /** @param {Session} session */
  constructor(session) {
    this.#session = session
    const { cwd, origin, delegationDepth, parentSession } = session.header
    const subagent = origin === 'subagent' || (delegationDepth ?? 0) > 0
    this.meta = { root: cwd, session: session.id, subagent, parent: (subagent && parentSession) || null }
  }

  /** @param {Todo[]} todos */
  pushTodos(todos) {
    // Our own listener hears this at once, and must not take it for the model's write.
    this.isPushingTodos = true
    try {
      this.#session.append('todo/write', { todos })
    } finally {
      this.isPushingTodos = false
    }
  }
}
