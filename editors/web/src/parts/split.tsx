// A list beside its chosen item or, in a narrow window, above it.

import type { ComponentChildren } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { usePanel } from '../core/panel'

export function Split({ list, children }: { list: ComponentChildren; children: ComponentChildren }) {
  const { place } = usePanel()
  const pane = useRef<HTMLDivElement>(null)
  useLayoutEffect(() => {
    const isBelowList = pane.current?.offsetLeft === pane.current?.parentElement?.offsetLeft
    if (place.isAsked && isBelowList) pane.current?.scrollIntoView()
  }, [place])
  return (
    <div class="split">
      <div class="stack tight">{list}</div>
      <div ref={pane} class="stack pane">
        {children}
      </div>
    </div>
  )
}
