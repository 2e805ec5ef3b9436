// Postil's plugin for OpenCode. It forwards events and delivers answers; the sidecar decides everything.
// The code that runs the sidecar is the harness plugin's. The package's manifest is at the root, so that it has both.
/** @import { Hooks, Host } from './types.js' */
import { readConfig } from '../dsh/config.js'
import { launcher } from '../dsh/launch.js'
import { Sidecar } from '../dsh/sidecar.js'
import { forwardEvents } from './events.js'
import { holdCalls } from './holds.js'
import { Notices } from './notices.js'
import { deliverContext } from './prompt.js'
import { Sessions } from './sessions.js'
import { offerTools } from './toolbox.js'

const ADVICE =
  'Check that Postil is installed, with `postil doctor`. If it is not on PATH, run `postil setup opencode` as well.'

/**
 * What every installed copy was given, by the client of the OpenCode instance that loaded it.
 * @type {WeakMap<object, {options: unknown, command?: string[]}>}
 */
const given = Reflect.get(globalThis, Symbol.for('postil.opencode')) ?? new WeakMap()
Reflect.set(globalThis, Symbol.for('postil.opencode'), given)

export default { id: 'postil', server }

/**
 * Only the copy that is loaded first does anything. A later one leaves its options and its command for that one.
 * @param {Host} host
 * @param {unknown} options From the entry in `opencode.json`.
 * @param {string[]} [command] The installation that ran `postil setup opencode`.
 * @returns {Promise<Hooks>}
 */
async function server(host, options, command) {
  const earlier = given.get(host.client)
  const all = { options: options ?? earlier?.options, command: command ?? earlier?.command }
  given.set(host.client, Object.assign(earlier ?? all, all))
  if (earlier) return {}
  /** @type {Hooks} */
  const hooks = {
    // OpenCode calls this once all plugins are loaded, and reads the other hooks afterwards.
    async config({ mcp }) {
      Object.assign(hooks, await connect(host, all.options, all.command))
      // `postil mcp` would offer the same tools and rules again, in a session of its own.
      if (hooks.tool && mcp?.postil) mcp.postil.enabled = false
    },
  }
  return hooks
}

/**
 * @param {Host} host
 * @param {unknown} options
 * @param {string[] | undefined} command
 * @returns {Promise<Hooks>}
 */
async function connect(host, options, command) {
  const notices = new Notices(host.client)
  const { config, problems } = readConfig(options)
  for (const problem of problems) notices.tell(problem)
  config.command ??= command
  const sidecar = new Sidecar(launcher(config, notices.tell), config, notices.tell, ADVICE, notices.log)
  sidecar.host = 'opencode'
  const sessions = new Sessions(host, sidecar)
  /** OpenCode lists the tools only once, so those of a sidecar that starts later are not offered. @type {Hooks} */
  let tools = {}
  await sidecar.start((toolbox) => {
    tools = offerTools(toolbox, sidecar, sessions)
  })
  return {
    ...tools,
    ...forwardEvents(host, sessions, notices),
    ...deliverContext(host, sessions, notices),
    ...holdCalls(host, sidecar, sessions),
    async dispose() {
      await sessions.closeAll()
      await sidecar.stop()
    },
  }
}
