// What the sidecar tells the model: system text, and a message at each step.
/** @import { Notices } from './notices.js' */
/** @import { LiveSession, Sessions } from './sessions.js' */
/** @import { Hooks, Host } from './types.js' */
import { History } from './history.js'

/**
 * @param {Host} host
 * @param {Sessions} sessions
 * @param {Notices} notices
 * @returns {Hooks}
 */
export function deliverContext(host, sessions, notices) {
  const history = new History(host.client)
  /** For a step during an outage. @type {string | undefined} */
  let lastGoodSystem

  return {
    // This runs once before each request of an agent, and once for a compaction.
    async 'experimental.chat.messages.transform'(_, { messages }) {
      const latest = messages.findLast(({ info }) => info.role === 'user')
      const live = latest && (await sessions.of(latest.info.sessionID))
      if (!live || live.phase === 'gathering history') return
      const context = await beginStep(live)
      if (context && !live.meta.subagent) lastGoodSystem = context.system
      live.system = context?.system ?? lastGoodSystem
      if (context?.message && !(await history.append(messages, context.message))) {
        live.hasLostContext = true
        notices.log('OpenCode did not store the recalled notes in the session.')
      }
      history.reveal(messages)
    },

    async 'experimental.chat.system.transform'({ sessionID }, { system }) {
      const live = sessionID ? await sessions.find(sessionID) : undefined
      // A request for a title or a summary has the same session, but is not told the working folder.
      if (!live?.system || !system.some((text) => text.includes(host.directory))) return
      // Some providers take only one system message.
      system[system.length - 1] += `\n\n${live.system}`
    },

    async 'experimental.session.compacting'({ sessionID }) {
      ;(await sessions.of(sessionID)).phase = 'gathering history'
    },

    async 'chat.params'({ sessionID, agent }) {
      if (agent === 'compaction') (await sessions.of(sessionID)).phase = 'summarising'
    },

    async 'experimental.text.complete'({ sessionID }, { text }) {
      const live = await sessions.of(sessionID)
      if (live.phase === 'step') live.texts.push(text)
    },
  }
}

/**
 * Reports the last answer's calls, and asks what the model should be told now.
 * @param {LiveSession} live
 */
async function beginStep(live) {
  live.phase = 'step'
  live.verdicts.clear()
  live.texts = []
  if (live.hasLostContext) live.notify('session/compacted', {})
  live.hasLostContext = false
  const { humanMessage: message } = live
  const context = await live.ask({ parts: ['system', 'message', 'reminder'], message, calls: live.calls.splice(0) })
  if (context && live.humanMessage === message) live.humanMessage = undefined
  if (live.outageNotice === 'sent') live.outageNotice = 'read'
  else if (context) live.outageNotice = 'no'
  return context
}
