// The harness plugin's client half. The host's React gets one empty element for each slot, and we draw inside it.

import type { ComponentChildren } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { App } from './app'
import { Backend, type Reply, type Transport } from './core/backend'
import { t } from './core/language'
import { mount } from './core/mount'
import { useKeptPlace } from './core/place'
import { TaskPanel } from './tasks/panel'
import { Settings } from './views/settings'

interface Host {
  slots: {
    inject(slot: string, register: () => unknown): void
    register(options: object, component: (props: { sessionId?: string }) => unknown): unknown
  }
  connection: { rpc: { call(channel: string, endpoint: string, payload: object): Promise<{ value: Reply }> } }
  sessions: { list: { getSnapshot(): { current?: string }; subscribe(listener: () => void): () => void } }
}

interface HostReact {
  createElement(tag: string, props: object): unknown
  useRef<T>(initial: T): { current: T }
  useEffect(effect: () => (() => void) | undefined, dependencies: unknown[]): void
}

declare const STYLES: string
declare const __ModuleLoader__: {
  load(module: { id: string; factory(require: (name: 'react') => HostReact): object }): void
}

function Memory({ session }: { session?: string }) {
  return <App navigation={useKeptPlace(session ?? '')} />
}

function apply(host: Host, react: HostReact) {
  const transportOf =
    (session?: string): Transport =>
    async (method, params) =>
      (await host.connection.rpc.call('/postil', 'call', { session, method, params })).value

  const useCurrentSession = () => {
    const { list } = host.sessions
    const [session, setSession] = useState(list.getSnapshot().current)
    useEffect(() => list.subscribe(() => setSession(list.getSnapshot().current)), [])
    return session
  }

  const Tasks = () => {
    const session = useCurrentSession()
    return <TaskPanel session={session} transportOf={transportOf} />
  }

  const SettingsCard = () => {
    const session = useCurrentSession()
    const [isOpen, setOpen] = useState(false)
    return (
      <details class="card plugin" onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>
          <strong>Postil</strong>
          <small>{t('What agents remember, and what they are shown.')}</small>
        </summary>
        {isOpen && (
          <Backend transport={transportOf(session)}>
            <Settings hasProject={Boolean(session)} />
          </Backend>
        )}
      </details>
    )
  }

  const fill = (name: string, tag: string, options: object, view: (session?: string) => ComponentChildren) =>
    host.slots.inject(name, () => host.slots.register({ name, ...options }, island(react, tag, view)))
  fill('conversation.view', 'div', { id: 'postil', order: 50, label: () => t('Memory') }, (session) => (
    <Backend transport={transportOf(session)}>
      <Memory session={session} />
    </Backend>
  ))
  fill('shell.overlay', 'div', { id: 'postil-tasks', order: 50 }, () => <Tasks />)
  fill('settings.plugin.item', 'li', { key: 'postil' }, () => <SettingsCard />)
}

/** A shadow root keeps our styles and the host's apart, and still inherits its colours. */
function island(react: HostReact, tag: string, view: (session?: string) => ComponentChildren) {
  return ({ sessionId }: { sessionId?: string }) => {
    const ref = react.useRef<HTMLElement | null>(null)
    react.useEffect(() => {
      const element = document.createElement('postil-panel')
      try {
        const root = element.attachShadow({ mode: 'open' })
        const sheet = new CSSStyleSheet()
        sheet.replaceSync(STYLES)
        root.adoptedStyleSheets = [sheet]
        ref.current?.append(element)
        const unmount = mount(root, () => view(sessionId))
        return () => {
          unmount()
          element.remove()
        }
      } catch (error) {
        console.error('postil:', error)
        element.remove()
      }
    }, [sessionId])
    return react.createElement(tag, { ref, style: { display: 'block' } })
  }
}

__ModuleLoader__.load({
  id: 'dsh-plugin-postil',
  factory: (require) => ({
    name: 'postil',
    inject: ['slots', 'connection', 'sessions'],
    apply: (host: Host) => apply(host, require('react')),
  }),
})
