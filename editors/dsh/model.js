// Lends the session's model to the sidecar, which writes the prompts and reads the replies. It has none to send unless
// the user has switched query expansion or reflection on.
/** @import { Sessions } from './sessions.js' */
/** @import { Sidecar } from './sidecar.js' */
/** @import { Host, Message, Prompt, Session, Utterance } from './types.js' */
/** @import { Params } from './wire.js' */
import { randomUUID } from 'node:crypto'
import { messageOf } from './sidecar.js'

const HISTORY_EVENTS = 80
const SAID_CHARS = 2000
const MAX_REPLY_CHARS = 100_000

export class HostModel {
  #ctx
  #sidecar
  #sessions
  #disposal = new AbortController()
  /** By session. @type {Map<string, Promise<unknown>>} */
  #reflecting = new Map()

  /**
   * @param {Host} ctx
   * @param {Sidecar} sidecar
   * @param {Sessions} sessions
   */
  constructor(ctx, sidecar, sessions) {
    this.#ctx = ctx
    this.#sidecar = sidecar
    this.#sessions = sessions
    ctx.effect(() => async () => this.#disposal.abort())
    // A headless run exits with its turn, and would take an unfinished reflection with it.
    ctx.on('agent/turn-stopping', async ({ agent, signal }) => {
      const stopped = new Promise((resolve) => signal?.addEventListener('abort', resolve, { once: true }))
      if (!signal?.aborted) await Promise.race([this.#reflecting.get(agent.session.id), stopped])
    })
  }

  /**
   * Before a search. It never rejects.
   * @param {Session} session
   * @param {unknown} query
   * @param {AbortSignal} [signal]
   */
  async expand(session, query, signal) {
    if (typeof query === 'string') await this.#serve(session, { query }, signal)
  }

  /**
   * After anything that may have left or archived a task. It goes on behind the turn.
   * @param {Session} session
   */
  reflect(session) {
    const all = Promise.all([this.#reflecting.get(session.id), this.#serve(session, { history: historyOf(session) })])
    this.#reflecting.set(session.id, all)
    all.then(() => this.#reflecting.get(session.id) === all && this.#reflecting.delete(session.id))
  }

  /**
   * @param {Session} session
   * @param {Params<'host/prompts'>} params
   * @param {AbortSignal} [signal]
   */
  async #serve(session, params, signal) {
    const _meta = this.#sessions.of(session).meta
    const stop = AbortSignal.any([this.#disposal.signal, ...(signal ? [signal] : [])])
    const asked = await this.#sidecar.consult('host/prompts', { ...params, _meta }, stop)
    for (const prompt of asked?.prompts ?? []) {
      const late = AbortSignal.timeout(prompt.seconds * 1000)
      const reply = await this.#complete(session, prompt, AbortSignal.any([stop, late])).then(
        (text) => ({ text }),
        (error) => ({ problem: late.aborted ? `no answer in ${prompt.seconds} s` : messageOf(error) || 'no reason' }),
      )
      if (!stop.aborted) await this.#sidecar.consult('host/completion', { id: prompt.id, ...reply, _meta }, stop)
    }
  }

  /**
   * @param {Session} session
   * @param {Prompt} prompt
   * @param {AbortSignal} signal
   * @param {object} effort Thinking would use up the tokens and the time, but not every provider can turn it off.
   * @returns {Promise<string>}
   */
  async #complete(session, prompt, signal, effort = { reasoningEffort: 'off' }) {
    const llm = this.#ctx.get('llm')
    const { provider, model } = session.requestHeader?.()?.config ?? {}
    if (!llm || !provider || !model) throw new Error('the session has not used a model yet')
    const content = [{ type: 'text', text: prompt.text }]
    const messages = [{ id: randomUUID(), role: 'user', content, source: { kind: 'plugin:postil' } }]
    const request = { provider, model, system: prompt.system, messages, maxTokens: prompt.max_tokens, signal }
    let text = ''
    for await (const chunk of llm.stream({ ...request, ...effort })) {
      if (chunk.type === 'text-delta') text = (text + chunk.text).slice(0, MAX_REPLY_CHARS)
      // A failure ends the stream, and does not throw.
      const failure = chunk.type === 'finish' ? chunk.reason?.failure : undefined
      if (failure?.code === 'UNSUPPORTED_REASONING_EFFORT' && 'reasoningEffort' in effort) {
        return this.#complete(session, prompt, signal, {})
      }
      if (failure) throw new Error(failure.message)
    }
    signal.throwIfAborted()
    return text
  }
}

/**
 * What people, the model and its tools said last. What plugins injected is left out.
 * @param {Session} session
 * @returns {Utterance[]}
 */
function historyOf(session) {
  /** @type {(blocks?: Message['content']) => string} */
  const textOf = (blocks = []) =>
    blocks.map((block) => (block.type === 'text' ? block.text : textOf(block.content))).join(' ')
  /** @type {[role: Utterance['role'], text: string][]} */
  const history = []
  for (const { type, data } of session.events?.toReversed() ?? []) {
    if (type === 'user/message' && data.source?.kind === 'user') history.push(['user', textOf(data.content)])
    if (type === 'assistant/message') history.push(['assistant', textOf(data.message?.content)])
    if (type === 'tool/call') history.push(['assistant', `calls ${data.name} ${data.arguments}`])
    if (type === 'tool/result') history.push(['tool', textOf(data.message?.content)])
    if (history.length >= HISTORY_EVENTS) break
  }
  const said = history.reverse().filter(([, text]) => text.trim())
  return said.map(([role, text]) => ({ role, text: text.slice(0, SAID_CHARS) }))
}
