// What the sidecar tells the model: system text, a message at each step, and a held call's reason.
/** @import { LiveSession, Sessions } from './sessions.js' */
/** @import { Sidecar } from './sidecar.js' */
/** @import { Host, Message, Session } from './types.js' */
/** @import { Params } from './wire.js' */
import { randomUUID } from 'node:crypto'
import { describeCall } from './calls.js'

// What the sidecar returns counts as shown, so every other listener has its say first.
const OUTERMOST = { prepend: true }

/**
 * @param {Host} ctx
 * @param {Sidecar} sidecar
 * @param {Sessions} sessions
 */
export function deliverContext(ctx, sidecar, sessions) {
  /**
   * @param {LiveSession} live
   * @param {Params<'session/context'>} params
   * @param {AbortSignal} [signal]
   */
  const ask = ({ meta }, params, signal) =>
    sidecar.consult('session/context', { ...params, cwd: meta.root, _meta: meta }, signal)
  /** By folder, so that a session that starts during an outage has the rules too. @type {Map<unknown, string>} */
  const lastGoodSystem = new Map()

  ctx.on('system-prompt/assemble', async (_, { agent, signal }, next) => {
    const assembly = await next()
    if (!agent) return assembly
    const live = sessions.of(agent.session)
    const fresh = await ask(live, { parts: ['system'] }, signal)
    const { root, subagent } = live.meta
    if (fresh && !subagent) lastGoodSystem.set(root, fresh.system)
    const system = fresh?.system ?? lastGoodSystem.get(root)
    live.system = system
    if (!system) return assembly
    // The host expands `{{` in a section's text, but not in a variable's value.
    return {
      ...assembly,
      variables: { ...assembly.variables, postil: system },
      sections: [...assembly.sections, { name: 'postil', text: '{{postil}}' }],
    }
  })

  ctx.on(
    'agent/pre-step',
    async ({ agent, messages, signal }, next) => {
      const decision = await next()
      if (decision.kind !== 'enter') return decision
      const live = sessions.of(agent.session)
      // A subagent's task has the source `user` too.
      const human = messages.findLast((message) => message.source?.kind === 'user')
      if (human && !live.meta.subagent) live.humanMessage = human.content.map((block) => block.text ?? '').join('\n')
      const calls = live.calls.splice(0)
      const system_dropped = dropsSystemText(agent.session, live.previousSystem)
      live.previousSystem = live.system
      const step = { message: live.humanMessage, calls, system_dropped }
      const context = await ask(live, { parts: ['message', 'reminder'], ...step }, signal)
      if (!context?.message) return decision
      return { ...decision, messages: [...decision.messages, notice(context.message)] }
    },
    OUTERMOST,
  )

  ctx.on(
    'tools/pre-execute',
    async (execution, next) => {
      const decision = await next()
      if (decision.kind === 'deny' || !execution.agent) return decision
      const calls = [{ ...describeCall(execution), pending: true }]
      const context = await ask(sessions.of(execution.agent.session), { parts: ['hold'], calls }, execution.signal)
      return context?.hold ? { kind: 'deny', reason: context.hold } : decision
    },
    OUTERMOST,
  )

  ctx.on('agent/turn-stopping', async ({ agent: { session }, signal }) => {
    const ended = { answer: lastAnswerOf(session), _meta: sessions.of(session).meta }
    await sidecar.consult('session/turn_ended', ended, signal)
  })
}

/**
 * The text of the model's last message, without its reasoning.
 * @param {Session} session
 */
function lastAnswerOf(session) {
  const blocks = session.events?.findLast(({ type }) => type === 'assistant/message')?.data.message?.content ?? []
  return blocks.flatMap(({ type, text }) => (type === 'text' ? [text] : [])).join('\n') || undefined
}

/**
 * The host does not say so. `minimal` is known to, and any other preset shows it in its first request.
 * @param {Session} session
 * @param {string | undefined} previous The system text that we gave for the last request.
 */
function dropsSystemText(session, previous) {
  if (previous && session.requestHeader?.()?.system?.includes(previous) === false) return true
  // The header names the preset that the session was created with, and the user may have chosen another since.
  const chosen = session.events?.findLast((event) => event.type === 'agent-preset/selected')
  return (chosen?.data.agentPreset ?? session.header.agentPreset) === 'minimal'
}

/**
 * Later harness versions fail the turn on the bare source kind `plugin`.
 * @param {string} text
 * @returns {Message}
 */
function notice(text) {
  const source = { kind: 'plugin:postil', form: 'notice', summary: 'Project memory' }
  return { id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source }
}
