// Postil's plugin for the DeepSeek Harness. It forwards events and delivers answers; the sidecar decides everything.
/** @import { Host } from './types.js' */
import { readConfig } from './config.js'
import { forwardEvents } from './events.js'
import { launcher } from './launch.js'
import { HostModel } from './model.js'
import { servePanel } from './panel.js'
import { deliverContext } from './prompt.js'
import { Sessions } from './sessions.js'
import { Sidecar } from './sidecar.js'
import { keepToolbox } from './toolbox.js'

export const name = 'postil'
export const inject = ['tools']

/**
 * @param {Host} ctx
 * @param {unknown} given
 */
export async function apply(ctx, given) {
  const { config, problems } = readConfig(given)
  for (const problem of problems) tell(problem)
  const sidecar = new Sidecar(launcher(config, tell), config, tell)
  const sessions = new Sessions(sidecar)
  ctx.effect(() => () => {
    sessions.closeAll()
    return sidecar.stop()
  })
  const model = new HostModel(ctx, sidecar, sessions)
  forwardEvents(ctx, sidecar, sessions)
  deliverContext(ctx, sidecar, sessions)
  servePanel(ctx, config, sidecar, sessions, model)
  await sidecar.start(keepToolbox(ctx, config, sidecar, sessions, model, tell))
}

/**
 * The host's logger prints nothing, and standard output carries a headless run's answer.
 * @param {string} text
 */
function tell(text) {
  console.error(`postil: ${text}`)
}
