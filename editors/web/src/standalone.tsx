// The page that `postil panel` serves.

import { App } from './app'
import { Backend, type Transport } from './core/backend'
import { mount } from './core/mount'
import { useAddressedPlace } from './core/place'
import { onPreferenceChange, preference } from './core/preferences'
import { Choice, named } from './parts/controls'

const theme = acrossStarts('theme', ['system', 'light', 'dark'])
const language = acrossStarts('language', navigator.language.startsWith('zh') ? ['zh-CN', 'en'] : ['en', 'zh-CN'])
const COOKIE_SECONDS = 400 * 86_400
let token = ''

/** The token leaves the address bar, and is kept for this tab only so that a reload works. */
function takeToken() {
  const address = new URLSearchParams(location.hash.slice(1))
  token = address.get('token') ?? token
  try {
    token ||= sessionStorage.getItem('postil.token') ?? ''
    sessionStorage.setItem('postil.token', token)
    address.delete('token')
    history.replaceState(null, '', address.size ? `#${address}` : location.pathname)
  } catch {
    // Where storage is refused, it has to stay in the address.
  }
}

const transport: Transport = async (method, params) => {
  const response = await fetch('rpc', {
    method: 'POST',
    headers: { Authorization: `Bearer ${encodeURIComponent(token)}`, 'Content-Type': 'application/json' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }),
  })
  return response.json()
}

function applyPreferences() {
  document.documentElement.lang = language.get()
  document.documentElement.dataset.theme = theme.get()
}

/** Each start has another port, and a browser keeps its storage by port. It keeps cookies by host alone. */
function acrossStarts<T extends string>(name: string, choices: readonly [T, ...T[]]) {
  const kept = preference(name, choices)
  const cookie = (choice: T) => `postil.${name}=${choice}`
  const earlier = choices.find((choice) => document.cookie.split('; ').includes(cookie(choice)))
  if (earlier) kept.set(earlier)
  const set = (choice: T) => {
    // biome-ignore lint/suspicious/noDocumentCookie: Firefox 121 and Safari 17.5 have no Cookie Store API.
    document.cookie = `${cookie(choice)}; max-age=${COOKIE_SECONDS}; samesite=strict`
    kept.set(choice)
  }
  return { ...kept, set }
}

function Preferences() {
  return (
    <div class="row preferences">
      <Choice label="Theme" options={named(theme.choices)} value={theme.get()} onChange={theme.set} />
      <Choice
        label="Language"
        options={[
          ['en', 'English'],
          ['zh-CN', '中文'],
        ]}
        value={language.get()}
        onChange={language.set}
      />
    </div>
  )
}

takeToken()
applyPreferences()
addEventListener('hashchange', takeToken)
onPreferenceChange(applyPreferences)
addEventListener('keydown', (event) => {
  const search = document.querySelector<HTMLElement>('[type=search]')
  if (event.key !== '/' || !search || (event.target as Element).matches('input, textarea, select')) return
  event.preventDefault()
  search.focus()
})
mount(document.querySelector('main') ?? document.body, () => (
  <Backend transport={transport}>
    <App navigation={useAddressedPlace()} extras={<Preferences />} />
  </Backend>
))
