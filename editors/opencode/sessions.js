// OpenCode's live sessions, and what each has yet to tell the sidecar or the model.
/** @import { Sidecar } from '../dsh/sidecar.js' */
/** @import { Call } from '../dsh/types.js' */
/** @import { Meta, Method, Params } from '../dsh/wire.js' */
/** @import { Host } from './types.js' */

export class Sessions {
  #host
  #sidecar
  /** @type {Map<string, Promise<LiveSession>>} */
  #live = new Map()

  /**
   * @param {Host} host
   * @param {Sidecar} sidecar
   */
  constructor(host, sidecar) {
    this.#host = host
    this.#sidecar = sidecar
  }

  /**
   * A session starts with the first that is heard of it, since no event says that one was resumed.
   * @param {string} id
   */
  of(id) {
    const live = this.#live.get(id) ?? this.#start(id)
    this.#live.set(id, live)
    return live
  }

  /** @param {string} id */
  find(id) {
    return this.#live.get(id)
  }

  /** @param {string} id */
  async close(id) {
    const closing = this.#live.get(id)
    this.#live.delete(id)
    const live = await closing
    if (live?.texts.length) live.endTurn() // A headless run may exit before it reports that the session is idle.
    await live?.turnEnded
    live?.notify('session/closed', {})
  }

  async closeAll() {
    await Promise.all([...this.#live.keys()].map((id) => this.close(id)))
  }

  /**
   * @param {string} id
   * @returns {Promise<LiveSession>}
   */
  async #start(id) {
    const { data } = await this.#host.client.session.get({ path: { id } })
    const above = data?.parentID ? (await this.of(data.parentID)).meta : undefined
    const parent = above?.parent ?? above?.session
    const live = new LiveSession(this.#sidecar, { root: this.#host.directory, session: id, subagent: !!above, parent })
    live.notify('session/start', {})
    return live
  }
}

export class LiveSession {
  #sidecar
  /** What the user has typed, until the sidecar has heard it. @type {string | undefined} */
  humanMessage
  /** Our system text for this step. @type {string | undefined} */
  system
  /** Finished since the last step. @type {Call[]} */
  calls = []
  /** The calls of the current answer, as JSON, each with the reason why it is held.
   * @type {Map<string, Promise<string | undefined>>} */
  verdicts = new Map()
  /** The notice to the model that its calls cannot be checked. @type {'no' | 'sent' | 'read'} */
  outageNotice = 'no'
  /** Whether the model may lack something that the sidecar counts as shown. */
  hasLostContext = false
  /** What OpenCode is at. A compaction goes through the same hooks as a step.
   * @type {'step' | 'gathering history' | 'summarising'} */
  phase = 'step'
  /** What the model has said in its latest message, until the sidecar has heard it. @type {string[]} */
  texts = []
  /** Settles once the sidecar has taken in the latest end of a turn. @type {Promise<unknown> | undefined} */
  turnEnded

  /**
   * @param {Sidecar} sidecar
   * @param {Meta} meta
   */
  constructor(sidecar, meta) {
    this.#sidecar = sidecar
    this.meta = meta
  }

  /**
   * @template {Method} M
   * @param {M} method
   * @param {Params<M>} params
   */
  notify(method, params) {
    this.#sidecar.notify(method, { ...params, _meta: this.meta })
  }

  /**
   * Gives undefined if the sidecar fails.
   * @param {Params<'session/context'>} params
   */
  async ask(params) {
    await this.turnEnded // It releases held calls, so it must not overtake this request.
    const context = await this.#sidecar.consult('session/context', { ...params, cwd: this.meta.root, _meta: this.meta })
    if (!context) this.hasLostContext = true
    return context
  }

  endTurn() {
    const answer = this.texts.splice(0).join('\n') || undefined
    this.turnEnded = this.#sidecar.consult('session/turn_ended', { answer, _meta: this.meta })
  }
}
