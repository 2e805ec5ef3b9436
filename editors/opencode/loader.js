// Written by `postil setup opencode`, which also updates and removes it. Its paths are this machine's.
// It loads the plugin from the installation of Postil, so an upgrade brings the new one.
const installation = { plugin: '', command: [''] }

export default {
  id: 'postil-setup',
  /** @param {import('./types.js').Host} host */
  async server(host) {
    const plugin = await import(installation.plugin).catch(() => undefined)
    if (plugin) return plugin.default.server(host, undefined, installation.command)
    const advice = `Install it and run \`postil setup opencode\` again, or delete ${import.meta.filename}.`
    const message = `Postil is no longer at ${installation.plugin}, so there is no project memory. ${advice}`
    console.error(`postil: ${message}`)
    const body = { title: 'Postil', message, variant: 'warning' }
    return { 'chat.message': async () => void host.client.tui.showToast({ body }).catch(() => {}) }
  },
}
