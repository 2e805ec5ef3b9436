// Drawing a view in an element, so that no failure of ours reaches whoever owns the page.

import { type ComponentChildren, render } from 'preact'
import { useErrorBoundary } from 'preact/hooks'
import { t } from './language'
import { onPreferenceChange } from './preferences'

/** The view is drawn again when a preference or the language changes. Returns what removes it. */
export function mount(container: Element | ShadowRoot, view: () => ComponentChildren) {
  const View = () => view()
  const draw = () =>
    render(
      <Boundary>
        <View />
      </Boundary>,
      container,
    )
  const language = new MutationObserver(draw)
  language.observe(document.documentElement, { attributeFilter: ['lang'] })
  const stopListening = onPreferenceChange(draw)
  draw()
  return () => {
    language.disconnect()
    stopListening()
    render(null, container)
  }
}

export function Boundary({ children }: { children: ComponentChildren }) {
  const [error, retry] = useErrorBoundary((cause) => console.error('postil:', cause))
  if (!error) return <>{children}</>
  return (
    <div class="notice bad" role="alert">
      <strong>{t('This could not be displayed. Your data is not affected.')}</strong>
      <button type="button" onClick={retry}>
        {t('Try again')}
      </button>
    </div>
  )
}
