// A list beside its chosen item or, in a narrow window, above it.

import type { ComponentChildren } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { usePanel } from '../core/panel'

const leftOf = (element?: Element | null) => element?.getBoundingClientRect().left

export function Split({ list, children }: { list: ComponentChildren; children: ComponentChildren }) {
  const { place } = usePanel()
  const pane = useRef<HTMLDivElement>(null)
  useLayoutEffect(() => {
    const isBelowList = leftOf(pane.current) === leftOf(pane.current?.parentElement)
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
