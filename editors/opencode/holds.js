// Stops a call that fires a note's trigger. OpenCode gives the model the error's text as the call's result.
/** @import { Sidecar } from '../dsh/sidecar.js' */
/** @import { Call } from '../dsh/types.js' */
/** @import { LiveSession, Sessions } from './sessions.js' */
/** @import { Hooks, Host } from './types.js' */
import { describeCalls } from './calls.js'

const RISKY_TOOLS = ['bash', 'edit', 'write', 'delete', 'webfetch', 'websearch']
const UNCHECKED =
  "[UNAVAILABLE] This call was not run: Postil did not answer, so it could not be checked against the project's " +
  'warnings. Tell the user. If the call is safe, make it again; until Postil is back, calls run unchecked.'

/**
 * @param {Host} host
 * @param {Sidecar} sidecar
 * @param {Sessions} sessions
 * @returns {Hooks}
 */
export function holdCalls(host, sidecar, sessions) {
  /** @type {(live: LiveSession, calls: Call[]) => Promise<string | undefined>} */
  const judge = async (live, calls) => {
    const mustBeChecked = live.outageNotice !== 'read' && calls.some(({ tool }) => RISKY_TOOLS.includes(tool))
    if (mustBeChecked) await sidecar.waitUntilReady()
    const context = await live.ask({ parts: ['hold'], calls: calls.map((call) => ({ ...call, pending: true })) })
    if (context || !mustBeChecked) return context?.hold ?? undefined
    live.outageNotice = 'sent'
    return UNCHECKED
  }

  return {
    async 'tool.execute.before'({ tool, sessionID }, { args }) {
      const live = await sessions.of(sessionID)
      const calls = describeCalls(tool, args, host.directory)
      // The sidecar would take the same call twice in one answer for a retry.
      const key = JSON.stringify(calls)
      const verdict = live.verdicts.get(key) ?? judge(live, calls)
      live.verdicts.set(key, verdict)
      const reason = await verdict
      if (reason) throw new Error(reason)
    },
  }
}
